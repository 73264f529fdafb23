#pragma once

#include "gemflash/core/timing_wheel.hh"

namespace gemflash
{

/**
 * The pending events, ordered by time and then by key. There are usually few,
 * so the earliest stay in a short sorted array (`near`), and only the overflow
 * goes to a timing wheel (`far`).
 */
class Agenda
{
  public:
    using Event = TimingWheel::Event;

    bool empty() const { return count == 0; }
    /** The earliest event. If there is none, its time is Never. */
    const Event &next() const { return near[count]; }
    Time nextTime() const { return next().time; }

    /** No pending event, this one included, may be earlier than `now`. */
    void push(Time now, Event event)
    {
        if (event.time >= farFrom || count == MostNear) {
            pushFar(now, event);
            return;
        }
        Event *at = &near[++count];
        for (; event > at[-1]; --at) {
            // Copy each word separately, as it was stored. One 16-byte load of
            // two recent 8-byte stores would stall the processor.
            at->time = at[-1].time;
            at->key = at[-1].key;
        }
        *at = event;
    }

    /** Removes the earliest event. The agenda must not be empty. */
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

    /**
     * Moves `event`, or the latest near event if that is later, to the wheel.
     */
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
    /** The time of the earliest event on the wheel, or Never. */
    Time farFrom = Never;
    /**
     * Entries 1 to `count` hold events, latest first, and none is later than
     * any event on the wheel. Entry 0 is a sentinel that ends the insertion
     * loop.
     */
    std::array<Event, 1 + MostNear> near{{{Never, 0}}};
    TimingWheel far;
};

} // namespace gemflash
