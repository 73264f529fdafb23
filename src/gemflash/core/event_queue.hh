#pragma once

#include <vector>

#include "gemflash/core/agenda.hh"
#include "gemflash/core/alarms.hh"
#include "gemflash/core/errors.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

class Process;

/**
 * The model's own clock and agenda. An event is plain data. Events of one
 * instant run in order of process, kind and argument, never of insertion. A
 * process's alarm comes before its other events.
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

    /** Runs the next event; false if there is none. */
    bool step();
    /**
     * As step(), `most` times or until one that calls interrupt(). Returns how
     * often.
     */
    uint64_t stepOn(uint64_t most);
    /** For a caller between events, who knows that none is left at now(). */
    void endInstant() { passed = Never; }
    /** Only from the outbox or an event, not from an alarm. */
    void interrupt() { interrupted = true; }
    /** Runs the events before `time` and sets the clock to it. */
    void advanceTo(Time time);
    /** Runs the events up to and at `time`. */
    void runThrough(Time time);

  private:
    friend class Process;

    static constexpr unsigned KindShift = 32;
    static constexpr unsigned ProcessShift = 40;
    static constexpr uint64_t LateBit = uint64_t(1) << 63;

    /** Leaves room to add any duration without wrapping round. */
    static constexpr Time LastTime = Second * 86400 * 200;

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
    void fire(uint64_t key);
    void runDeferred();

    Time _now = 0;
    uint64_t _eventsRun = 0;
    /** The highest key that has run at this instant. */
    uint64_t passed = 0;
    /**
     * Within stepOn(), alarms before this may ring with no look at the agenda
     * or the outbox. Elsewhere it is 0.
     */
    Time horizon = 0;
    bool interrupted = false;
    std::vector<uint64_t> deferred;
    std::vector<Process *> processes;
    /** By the number of their alarm. */
    std::vector<Process *> sleepers;
    Alarms alarms;
    Agenda agenda;
};

/** A component that acts at later times. */
class Process
{
  public:
    Process() = default;
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;
    virtual ~Process() = default;

  protected:
    /** The order of joining breaks ties between processes. */
    void join(EventQueue &events)
    {
        queue = &events;
        id = uint64_t(events.processes.size()) << EventQueue::ProcessShift;
        events.processes.push_back(this);
    }

    /** For a busy process: one event that it can move, and at less cost. */
    void joinWithAlarm(EventQueue &events)
    {
        join(events);
        alarm = events.alarms.add();
        events.sleepers.push_back(this);
    }

    Time now() const { return queue->_now; }

    /** Never turns it off. A time minutes ahead may ring early too. */
    void setAlarm(Time when) { queue->setAlarm(alarm, when); }

    /**
     * From ring(): if nothing else is due until after `when`, this may move
     * the clock there, which is quicker than ringing again.
     */
    bool skipTo(Time when)
    {
        if (when >= queue->horizon ||
            when >= queue->alarms.firstTimeBut(alarm)) {
            return false;
        }
        queue->arriveAt(when, id);
        return true;
    }

    /** Whether an alarm that was set earlier, for `when`, would have rung. */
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

    /** The outbox: runs as soon as the present event has returned. */
    void defer(uint8_t kind, uint32_t argument = 0)
    {
        queue->deferred.push_back(key(kind, argument));
        queue->horizon = 0;
    }

    virtual void handle(uint8_t kind, uint32_t argument) = 0;
    /** Returns the alarm's next time. */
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
