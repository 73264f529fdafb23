#include "gemflash/core/event_queue.hh"

namespace gemflash
{

Time
EventQueue::nextTime() const
{
    return deferred.empty() ? agenda.nextTime() : _now;
}

void
EventQueue::fire(uint64_t key)
{
    processes[(key & ~LateBit) >> ProcessShift]->handle(
        uint8_t(key >> KindShift), uint32_t(key));
}

void
EventQueue::runDeferred()
{
    // The list grows while it is walked, so no iterator would stay valid.
    size_t next = 0;
    while (next < deferred.size()) {
        fire(deferred[next++]);
    }
    deferred.clear();
}

bool
EventQueue::step()
{
    if (deferred.empty()) {
        if (agenda.empty()) {
            return false;
        }
        const Agenda::Event event = agenda.pop();
        _now = event.time;
        ++_eventsRun;
        fire(event.key);
    }
    runDeferred();
    return true;
}

void
EventQueue::advanceTo(Time time)
{
    GEMFLASH_CHECK(time >= _now);
    while (nextTime() < time) {
        step();
    }
    _now = time;
}

void
EventQueue::runThrough(Time time)
{
    advanceTo(time);
    while (nextTime() == time) {
        step();
    }
}

void
Process::refuse(Time when) const
{
    GEMFLASH_CHECK(when >= now());
    throw RunError("the run passed 200 days of simulated time, which is the "
                   "clock's limit; shorten or speed up the workload");
}

} // namespace gemflash
