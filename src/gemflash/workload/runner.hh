#pragma once

#include <functional>
#include <memory>

#include "gemflash/core/event_queue.hh"
#include "gemflash/core/histogram.hh"
#include "gemflash/drive/block_device.hh"
#include "gemflash/workload/job_mix.hh"
#include "gemflash/workload/lengths.hh"
#include "gemflash/workload/load_limits.hh"
#include "gemflash/workload/zones/zoned_host.hh"

namespace gemflash
{

class Lookahead;

struct JobStats
{
    uint64_t submitted = 0;
    /** Both by Op, for completed requests. */
    std::array<uint64_t, OpNames.size()> requests{};
    std::array<uint64_t, OpNames.size()> sectors{};
    /** Submitted after their time, because the queue was full. */
    uint64_t late = 0;
    Time firstSubmitted = 0;
    Time lastSubmitted = 0;
    Time lastCompleted = 0;
    /** When the source wanted its first and last requests submitted. */
    Time firstDue = 0;
    Time lastDue = 0;
    /** Of reads, of writes, and of the rest. */
    std::array<Histogram, 3> latencies;
};

/** Plays jobs on a drive, each through a queue of its own. */
class Runner : public Process, private BlockClient
{
  public:
    /** A job's number is its commands' tenant. `ahead` may be null. */
    Runner(EventQueue &events, BlockDevice &device,
           const Lookahead *ahead = nullptr);

    /** Adds each of a synthetic job's copies. */
    void add(const JobConfig &job, uint64_t seed);
    void add(std::shared_ptr<Source> source, const Plan &plan = {});
    /** Puts a log, say, in front of the drive. Only before any request. */
    void submitThrough(BlockDevice &front) { device = &front; }
    /** Caps all the jobs together, not counting the warm-up. */
    void limit(uint64_t requests) { requestLimit = requests; }
    /**
     * After so many requests and so much time, lets the outstanding requests
     * complete, clears the jobs' statistics and calls `reset`.
     */
    void warmUp(uint64_t requests, Time time, std::function<void()> reset);

    /** About how much the jobs will write, as far as they can tell. */
    Writing writing() const;

    /** For a "workload" start. Only before start(). */
    JobMix mix(uint64_t seed) const;

    /** Starts the jobs now. Whoever runs the event queue does the rest. */
    void start();
    /** Runs at most `count` events; false once done or out of events. */
    bool run(uint64_t count);
    /** Submits nothing more. */
    void stop();
    /** Every job has ended and every request has completed. */
    bool done() const { return running == 0 && waiting == 0; }
    /** Called once, from the event that makes done() true. */
    std::function<void()> whenDone;

    bool warmingUp() const { return warming; }
    uint64_t submitted() const { return _submitted; }
    size_t jobs() const { return lanes.size(); }
    const JobStats &stats(size_t job) const { return lanes.at(job).stats; }
    const Lengths &lengths() const { return _lengths; }

  private:
    enum Event : uint8_t
    {
        Wake,
        StartJobs
    };

    enum class State : uint8_t
    {
        Waiting,
        Submitting,
        Draining,
        Ended
    };

    /** One job's queue. */
    struct Lane
    {
        TimedCommand &next() { return ahead[used % ahead.size()]; }

        std::shared_ptr<Source> source;
        Plan plan;
        State state = State::Waiting;
        bool asleep = false;
        bool watchesClock = false;
        bool zoned = false;
        /** Its source now gives only the closing flushes. */
        bool closing = false;
        /** The kind of its last request. A new lane has nothing to flush. */
        Op lastOp = Op::Flush;
        /** The commands taken from the source, and those submitted. */
        uint32_t fetched = 0;
        uint32_t used = 0;
        /** A ring of those fetched but not yet submitted. */
        std::array<TimedCommand, 16> ahead;
        uint32_t outstanding = 0;
        /** It is fed again once no more than this are outstanding. */
        uint32_t hungryAt = NoIndex;
        /** Of its outstanding reads and writes. */
        uint64_t sectors = 0;
        /** Completions at the time `instantAt`. */
        uint32_t instant = 0;
        Time instantAt = 0;
        Time origin = 0;
        Time measuredFrom = 0;
        Time deadline = Never;
        JobStats stats;
    };

    void handle(uint8_t kind, uint32_t job) override;
    void completed(const Completion &completion) override;
    void startJobs();
    void sleep(uint32_t job, Time until);
    void refill(uint32_t job);
    void feed(uint32_t job);
    void pause(Lane &lane, uint32_t job);
    bool fetch(Lane &lane);
    void fetchBunch(Lane &lane);
    void submit(Lane &lane, uint32_t job, Time due);
    void checkProgress(const Lane &lane) const;
    void cutShort(Lane &lane, uint32_t job);
    void reachLimit();
    void close(Lane &lane);
    void endWarmUp();

    EventQueue &events;
    BlockDevice *device;
    ZonedHost zonedHost{device, *this};
    const Lookahead *lookahead;
    std::vector<Lane> lanes;
    LoadLimits limits;
    Time startedAt = 0;
    /** When a job that waits for its startdelay is next due. */
    Time nextStart = Never;
    size_t waiting = 0;
    size_t running = 0;
    uint64_t outstanding = 0;
    uint64_t _submitted = 0;
    uint64_t requestLimit = NoLimit;
    Lengths _lengths;

    /** Within run(), which feeds the job `hungry` after the present event. */
    bool stepping = false;
    uint32_t hungry = NoIndex;

    bool warming = false;
    uint64_t warmRequests = 0;
    Time warmUntil = 0;
    /** When the warm-up began to wait for its last requests. */
    Time heldSince = Never;
    std::function<void()> resetDrive;
};

} // namespace gemflash
