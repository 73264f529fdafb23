#include "gemflash/core/event_queue.hh"

namespace gemflash
{

class EventQueue::Guard final : public Process
{
  public:
    Guard(Process &guarded, std::string name)
        : process(guarded), culprit(std::move(name))
    {
        id = process.id;
    }

  private:
    void handle(uint8_t kind, uint32_t argument) override
    {
        blaming(culprit, [&] { process.handle(kind, argument); });
    }

    Time ring(Time now) override
    {
        return blaming(culprit, [&] { return process.ring(now); });
    }

    Process &process;
    std::string culprit;
};

void
EventQueue::blameMembers(size_t first, const std::string &culprit)
{
    for (size_t at = first; at < processes.size(); ++at) {
        Process *const guarded = processes[at];
        guards.push_back(std::make_shared<Guard>(*guarded, culprit));
        processes[at] = guards.back().get();
        std::replace(sleepers.begin(), sleepers.end(), guarded, processes[at]);
    }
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

GEMFLASH_INLINE void
EventQueue::ringFirst()
{
    const uint32_t number = alarms.firstNumber();
    Process &sleeper = *sleepers[number];
    arriveAt(alarms.firstTime(), sleeper.id);
    ++_eventsRun;
    setAlarm(number, sleeper.ring(_now));
}

/** The body of step(), which stepOn() must run without a call. */
GEMFLASH_INLINE bool
EventQueue::runNext()
{
    if (deferred.empty()) {
        const Time alarm = alarms.firstTime();
        const Agenda::Event &next = agenda.next();
        if (alarm < next.time ||
            (alarm == next.time && alarm != Never &&
             sleepers[alarms.firstNumber()]->id <= next.key)) {
            ringFirst();
        } else if (agenda.empty()) {
            return false;
        } else {
            arriveAt(next.time, next.key);
            ++_eventsRun;
            fire(agenda.pop().key);
        }
    }
    if (!deferred.empty()) {
        runDeferred();
    }
    return true;
}

uint64_t
EventQueue::stepOn(uint64_t most)
{
    uint64_t left = most;
    for (interrupted = false; left > 0 && !interrupted;) {
        if (alarms.firstTime() >= agenda.nextTime() || !deferred.empty()) {
            if (!runNext()) {
                break;
            }
            --left;
            continue;
        }
        horizon = std::min(agenda.nextTime(), LastTime);
        do {
            ringFirst();
        } while (--left > 0 && alarms.firstTime() < horizon);
        horizon = 0;
        if (!deferred.empty()) {
            runDeferred();
        }
    }
    return most - left;
}

bool
EventQueue::step()
{
    return runNext();
}

void
EventQueue::advanceTo(Time time)
{
    GEMFLASH_CHECK(time >= _now);
    while (nextTime() < time) {
        step();
    }
    arriveAt(time, 0);
}

void
EventQueue::runThrough(Time time)
{
    advanceTo(time);
    while (nextTime() == time) {
        step();
    }
    endInstant();
}

void
EventQueue::refuse(Time when) const
{
    GEMFLASH_CHECK(when >= now());
    throw RunError("the run passed 200 days of simulated time, which is the "
                   "clock's limit; shorten or speed up the workload");
}

} // namespace gemflash
