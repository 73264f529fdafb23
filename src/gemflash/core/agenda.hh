#pragma once

#include "gemflash/core/timing_wheel.hh"

namespace gemflash
{

/**
 * Events in order of time, and then of key. Mostly there are few, so the first
 * of them are kept in a short sorted array, and only the rest on a wheel.
 */
class Agenda
{
  public:
    using Event = TimingWheel::Event;

    bool empty() const { return count == 0; }
    /** Its time is Never if there is none. */
    const Event &next() const { return near[count]; }
    Time nextTime() const { return next().time; }

    /** No event may lie before `now`. */
    void push(Time now, Event event)
    {
        if (event.time >= farFrom || count == MostNear) {
            pushFar(now, event);
            return;
        }
        Event *at = &near[++count];
        for (; event > at[-1]; --at) {
            // Word by word, as it was stored, or the processor would stall.
            at->time = at[-1].time;
            at->key = at[-1].key;
        }
        *at = event;
    }

    /** It must not be empty. */
    Event pop()
    {
        const Event event = near[count];
        if (--count == 0 && farFrom != Never) {
            near[++count] = far.pop();
            farFrom = far.nextTime();
        }
        return event;
    }

  private:
    static constexpr size_t MostNear = 12;

    /** Puts the later of `event` and the last near one on the wheel. */
    void pushFar(Time now, Event event)
    {
        if (near[1] > event) {
            std::swap(near[1], event);
            for (size_t at = 1; at < count && near[at + 1] > near[at]; ++at) {
                std::swap(near[at], near[at + 1]);
            }
        }
        far.push(now, event);
        farFrom = std::min(farFrom, event.time);
    }

    size_t count = 0;
    Time farFrom = Never;
    /** From 1 to `count`, the latest first. None is later than any far one. */
    std::array<Event, 1 + MostNear> near{{{Never, 0}}};
    TimingWheel far;
};

} // namespace gemflash
