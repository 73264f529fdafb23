#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "gemflash/controller/request.hh"

namespace gemflash
{

/** As a count of requests. */
constexpr uint64_t NoLimit = ~uint64_t(0);

/** Past the clock's limit, which the event queue reports, but not Never. */
constexpr Time TooLate = LastTime + Second * 86400;

/** Adds without wrapping round. */
inline Time
later(Time time, double picoseconds)
{
    return picoseconds < double(TooLate - std::min(time, TooLate))
               ? time + Time(std::nearbyint(picoseconds))
               : TooLate;
}

/**
 * No command for the drive: the job waits until its queue is empty, and then
 * for the TimedCommand's `time` more.
 */
constexpr Op Pause = Op(OpNames.size() + 1);

struct TimedCommand
{
    /** The earliest time to submit it, counted from its job's start. */
    Time time = 0;
    BlockCommand command;
};

/** An estimate, in sectors. */
struct Writing
{
    double sectors = 0;
    /** Counting each address once. */
    double distinct = 0;
    /** A bound on that, where no more is known. */
    double mostDistinct = 0;
};

class Source;

/** What a job gives to the ageing of a "workload" start. */
struct Rehearsal
{
    /** The job's region. */
    Sector first;
    uint64_t sectors = 0;
    /** Commands like the job's, without end; null if it changes nothing. */
    std::shared_ptr<Source> commands;
    bool writes = false;
    /** The share of the job's requests that `commands` stands for. */
    double share = 1;
    /** The job's requests a second, if they have times of their own; or 0. */
    double rate = 0;
};

/** A job's commands, in order of time. Each lies within the drive. */
class Source
{
  public:
    virtual ~Source() = default;
    /** False once there are no more, however often it is asked. */
    virtual bool next(TimedCommand &into) = 0;
    /**
     * Whether its commands depend on when they are asked for. If so, each
     * next() comes as late as it can, after setClock().
     */
    virtual bool watchesClock() const { return false; }
    /** The time since the job's start. */
    virtual void setClock(Time /*now*/) {}
    /** What so many of its requests write; nothing if it cannot tell. */
    virtual Writing writing(uint64_t /*requests*/) const { return {}; }
    /** Only before the first next(). */
    virtual Rehearsal rehearsal() const = 0;
};

/** Commands known beforehand: all at once, or a batch at a time. */
class RequestList : public Source
{
  public:
    /** Returns the next batch, which is empty at the end. */
    using Refill = std::function<std::vector<TimedCommand>()>;

    explicit RequestList(std::vector<TimedCommand> list, Refill more = {},
                         double sectorsWritten = 0);

    /** Copies commands from memory that has their layout. */
    static std::vector<TimedCommand> fromBytes(std::string_view bytes);

    bool next(TimedCommand &into) override;
    Writing writing(uint64_t requests) const override;
    Rehearsal rehearsal() const override;

    /** For a list that comes in batches, which cannot work this out itself. */
    Rehearsal givenRehearsal;

  private:
    std::vector<TimedCommand> commands;
    Refill refill;
    double written;
    size_t taken = 0;
};

} // namespace gemflash
