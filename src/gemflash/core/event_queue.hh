#pragma once

#include <memory>
#include <vector>

#include "gemflash/core/agenda.hh"
#include "gemflash/core/alarms.hh"
#include "gemflash/core/errors.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

class Process;

/**
 * The model's clock and its pending events. An event is plain data: a time,
 * and a key that packs the process, a kind and an argument. Events at the same
 * time run in order of key, never in order of insertion. A process's alarm
 * rings before its other events of that time.
 */
class EventQueue
{
  public:
    Time now() const { return _now; }
    /** When the next event is due, or Never. */
    Time nextTime() const
    {
        return deferred.empty()
                   ? std::min(alarms.firstTime(), agenda.nextTime())
                   : _now;
    }
    uint64_t eventsRun() const { return _eventsRun; }
    /** The processes that have joined so far. */
    size_t members() const { return processes.size(); }
    /** What those from number `first` on throw is blamed on `culprit`. */
    void blameMembers(size_t first, const std::string &culprit);

    /** Runs the next event; false if there is none. */
    bool step();
    /**
     * Calls step() up to `most` times, but stops after an event that calls
     * interrupt(). Returns the number of steps taken.
     */
    uint64_t stepOn(uint64_t most);
    /**
     * Declares that everything due at now() has run, which
     * Process::wouldHaveRung() relies on. Call it only between events.
     */
    void endInstant() { passed = Never; }
    /**
     * Makes stepOn() return. Call it from an event or a deferred call, not
     * from an alarm.
     */
    void interrupt() { interrupted = true; }
    /** Runs the events before `time` and sets the clock to it. */
    void advanceTo(Time time);
    /** Runs the events up to and at `time`. */
    void runThrough(Time time);

  private:
    friend class Process;
    class Guard;

    static constexpr unsigned KindShift = 32;
    static constexpr unsigned ProcessShift = 40;
    static constexpr uint64_t LateBit = uint64_t(1) << 63;

    void setAlarm(uint32_t number, Time when)
    {
        GEMFLASH_CHECK(when >= _now);
        if (!alarms.holds(when)) {
            check(when);
            when = alarms.reachFor(_now, when, LastTime);
        }
        alarms.set(number, when);
    }

    void check(Time when) const
    {
        if (when < _now || when > LastTime) {
            refuse(when);
        }
    }

    void arriveAt(Time when, uint64_t key)
    {
        passed = std::max(key, when == _now ? passed : 0);
        _now = when;
    }

    [[noreturn]] void refuse(Time when) const;
    void ringFirst();
    bool runNext();
    void fire(uint64_t key);
    void runDeferred();

    Time _now = 0;
    uint64_t _eventsRun = 0;
    /** The highest key that has run at this instant. */
    uint64_t passed = 0;
    /**
     * A short cut for stepOn(): nothing but alarms is due before this time, so
     * they can ring without a check of the agenda or the deferred calls. It is
     * 0 outside stepOn().
     */
    Time horizon = 0;
    bool interrupted = false;
    std::vector<uint64_t> deferred;
    std::vector<Process *> processes;
    /** Those that stand in for others, since blameMembers(). */
    std::vector<std::shared_ptr<Process>> guards;
    /** The process that owns each alarm, by the alarm's number. */
    std::vector<Process *> sleepers;
    Alarms alarms;
    Agenda agenda;
};

/** The base class of a component that schedules events for itself. */
class Process
{
  public:
    Process() = default;
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;
    virtual ~Process() = default;

  protected:
    /** Registers with the queue. In a tie, the earlier to join runs first. */
    void join(EventQueue &events)
    {
        queue = &events;
        id = uint64_t(events.processes.size()) << EventQueue::ProcessShift;
        events.processes.push_back(this);
    }

    /**
     * As join(), and also gives the process an alarm: a single wake-up whose
     * time can be changed, and which costs less than an event.
     */
    void joinWithAlarm(EventQueue &events)
    {
        join(events);
        alarm = events.alarms.add();
        events.sleepers.push_back(this);
    }

    Time now() const { return queue->_now; }

    /**
     * Sets the alarm; Never turns it off. An alarm that is minutes ahead may
     * also ring early, so ring() must check what is due.
     */
    void setAlarm(Time when) { queue->setAlarm(alarm, when); }

    /**
     * Whether an alarm set for `when` would have rung by now. A process that
     * skipped setting one uses this to break ties as if it had.
     */
    bool wouldHaveRung(Time when) const
    {
        return when < now() || (when == now() && queue->passed > id);
    }

    void schedule(Time when, uint8_t kind, uint32_t argument = 0)
    {
        push(when, key(kind, argument));
    }

    /** As schedule, but after every ordinary event of that instant. */
    void scheduleLast(Time when, uint8_t kind, uint32_t argument = 0)
    {
        push(when, key(kind, argument) | EventQueue::LateBit);
    }

    /** Calls handle() as soon as the running event has returned. */
    void defer(uint8_t kind, uint32_t argument = 0)
    {
        queue->deferred.push_back(key(kind, argument));
        queue->horizon = 0;
    }

    virtual void handle(uint8_t kind, uint32_t argument) = 0;
    /** Called when the alarm rings. Returns the alarm's next time. */
    virtual Time ring(Time /*now*/) { return Never; }

  private:
    friend class EventQueue;

    uint64_t key(uint8_t kind, uint32_t argument) const
    {
        return id | uint64_t(kind) << EventQueue::KindShift | argument;
    }

    void push(Time when, uint64_t eventKey)
    {
        queue->check(when);
        queue->agenda.push(now(), {when, eventKey});
        queue->horizon = std::min(queue->horizon, when);
    }

    EventQueue *queue = nullptr;
    uint64_t id = 0;
    uint32_t alarm = NoIndex;
};

} // namespace gemflash
