#include "gemflash/workload/runner.hh"

#include <utility>

#include "gemflash/ftl/lookahead.hh"
#include "gemflash/workload/generator.hh"

namespace gemflash
{
namespace
{

constexpr uint32_t MostInstantRequests = 1000000;

Time
sum(Time one, Time other)
{
    return one < TooLate && other < TooLate - one ? one + other : TooLate;
}

void
count(JobStats &stats, const Completion &completion)
{
    const BlockCommand &command = completion.command;
    ++stats.requests[size_t(command.op)];
    stats.sectors[size_t(command.op)] += command.sectors;
    stats.lastCompleted = completion.completed;
    stats.latencies[std::min<size_t>(size_t(command.op), 2)].add(
        completion.completed - completion.submitted);
}

} // namespace

Runner::Runner(EventQueue &queue, BlockDevice &drive, const Lookahead *ahead)
    : events(queue), device(drive), lookahead(ahead)
{
    join(events);
}

void
Runner::add(const JobConfig &job, uint64_t seed)
{
    for (uint32_t copy = 0; copy < job.numjobs; ++copy) {
        Plan plan;
        plan.depth = job.iodepth;
        if (job.requests) {
            plan.requests = job.requests / job.numjobs +
                            (copy < job.requests % job.numjobs);
        }
        if (job.number_ios && (job.requests || job.time_based)) {
            plan.requests = std::min(plan.requests, job.number_ios);
        }
        plan.runtime = job.runtime ? job.runtime : Never;
        plan.delay = job.startdelay;
        plan.ramp = job.ramp_time;
        plan.stonewall = job.stonewall && copy == 0;
        plan.endless = job.time_based && plan.requests == NoLimit;
        add(std::make_shared<Generator>(job, device.capacitySectors(), seed,
                                        uint32_t(lanes.size()), copy),
            plan);
    }
}

void
Runner::add(std::shared_ptr<Source> source, const Plan &plan)
{
    Lane &lane = lanes.emplace_back();
    lane.source = std::move(source);
    lane.plan = plan;
}

void
Runner::warmUp(uint64_t requests, Time time, std::function<void()> reset)
{
    warming = true;
    warmRequests = requests;
    warmUntil = sum(now(), time);
    resetDrive = std::move(reset);
}

Writing
Runner::writing() const
{
    Writing all;
    for (const Lane &lane : lanes) {
        const uint64_t share =
            requestLimit == NoLimit ? NoLimit : requestLimit / lanes.size();
        const Writing own =
            lane.source->writing(std::min(lane.plan.requests, share));
        all.sectors += own.sectors;
        // The jobs may all write the same addresses.
        all.distinct = std::max(all.distinct, own.distinct);
        all.mostDistinct =
            std::max({all.mostDistinct, own.mostDistinct, own.distinct});
    }
    return all;
}

JobMix
Runner::mix(uint64_t seed) const
{
    JobMix all(seed);
    for (const Lane &lane : lanes) {
        all.add(lane.source->rehearsal(),
                lane.plan.depth == Plan::OpenLoop ? 1 : lane.plan.depth);
    }
    return all;
}

void
Runner::start()
{
    GEMFLASH_CHECK(started == 0);
    startGroup();
}

bool
Runner::run(uint64_t count)
{
    stepping = true;
    while (count > 0 && !done()) {
        const uint64_t ran = events.stepOn(count);
        if (ran == 0) {
            break;
        }
        count -= ran;
        if (hungry != NoIndex) {
            const uint32_t job = std::exchange(hungry, NoIndex);
            if (events.nextTime() > now()) {
                events.endInstant();
                feed(job);
            } else {
                sleep(job, now());
            }
        }
    }
    stepping = false;
    return count == 0;
}

void
Runner::stop()
{
    started = lanes.size();
    for (Lane &lane : lanes) {
        if (lane.state == State::Submitting) {
            close(lane);
        }
    }
}

void
Runner::startGroup()
{
    while (started < lanes.size() &&
           (running == 0 || !lanes[started].plan.stonewall)) {
        Lane &lane = lanes[started];
        lane.state = State::Submitting;
        lane.origin = sum(now(), lane.plan.delay);
        lane.measuredFrom = sum(lane.origin, lane.plan.ramp);
        if (lane.plan.runtime != Never) {
            lane.deadline = sum(lane.measuredFrom, lane.plan.runtime);
        }
        ++running;
        sleep(uint32_t(started++), lane.origin);
    }
    if (running == 0 && whenDone) {
        whenDone();
    }
}

void
Runner::sleep(uint32_t job, Time until)
{
    if (!lanes[job].asleep) {
        lanes[job].asleep = true;
        // A host outside the model also finds that instant's events done.
        scheduleLast(until, 0, job);
    }
}

void
Runner::handle(uint8_t /*kind*/, uint32_t job)
{
    lanes[job].asleep = false;
    feed(job);
}

/**
 * The next request goes in after every other event of this instant, as a timed
 * one does, so that a log replays to the same completions. Mostly there is no
 * other, and then run() saves the cost of an event.
 */
void
Runner::refill(uint32_t job)
{
    if (stepping && (hungry == NoIndex || hungry == job)) {
        hungry = job;
        events.interrupt();
    } else {
        sleep(job, now());
    }
}

void
Runner::feed(uint32_t job)
{
    Lane &lane = lanes[job];
    while (lane.state == State::Submitting && !lane.asleep &&
           lane.outstanding < lane.plan.depth) {
        if ((!warming && lane.stats.submitted >= lane.plan.requests) ||
            !fetch(lane)) {
            close(lane);
            return;
        }
        const Time due = sum(lane.origin, lane.next().time);
        if (!warming && std::max(due, now()) >= lane.deadline) {
            close(lane);
        } else if (due > now()) {
            sleep(job, due);
        } else if (warming && _submitted >= warmRequests &&
                   now() >= warmUntil) {
            heldSince = std::min(heldSince, now());
            if (outstanding > 0) {
                return;
            }
            endWarmUp();
        } else {
            submit(lane, job, due);
        }
    }
}

/** False once the source has run out, and all of it has been submitted. */
inline bool
Runner::fetch(Lane &lane)
{
    constexpr uint32_t Least = 4;
    if (lane.fetched - lane.used <= Least) {
        fetchBunch(lane);
    }
    return lane.fetched != lane.used;
}

/** Many at once, so that the cache misses that they will cause overlap. */
void
Runner::fetchBunch(Lane &lane)
{
    const size_t ring = lane.ahead.size();
    const uint32_t first = lane.fetched;
    while (lane.fetched - lane.used < ring &&
           lane.source->next(lane.ahead[lane.fetched % ring])) {
        ++lane.fetched;
    }
    for (uint32_t at = first; lookahead && at != lane.fetched; ++at) {
        const BlockCommand &command = lane.ahead[at % ring].command;
        lookahead->expect(command.first, command.sectors,
                          command.op == Op::Write);
    }
}

inline void
Runner::submit(Lane &lane, uint32_t job, Time due)
{
    if (now() >= lane.measuredFrom) {
        JobStats &stats = lane.stats;
        if (stats.submitted++ == 0) {
            stats.firstSubmitted = now();
            stats.firstDue = due;
        }
        stats.lastSubmitted = now();
        stats.lastDue = due;
        stats.late += due < now();
    }
    BlockCommand &command = lane.next().command;
    command.issuer.tenant = Issuer::tenantFor(job);
    _lengths.add(command);
    ++lane.used;
    ++lane.outstanding;
    ++outstanding;
    device.submit(command, *this, job);
    if (++_submitted >= requestLimit && !warming) {
        stop();
    }
}

void
Runner::completed(const Completion &completion)
{
    const auto job = uint32_t(completion.cookie);
    Lane &lane = lanes[job];
    if (completion.submitted >= lane.measuredFrom) {
        count(lane.stats, completion);
    }
    lane.instant = lane.instantAt == now() ? lane.instant + 1 : 0;
    lane.instantAt = now();
    --lane.outstanding;
    --outstanding;

    if (lane.state == State::Draining) {
        close(lane);
    } else if (!lane.asleep) {
        checkProgress(lane);
        refill(job);
    }
    if (heldSince != Never && outstanding == 0 && !done()) {
        endWarmUp();
    }
}

void
Runner::checkProgress(const Lane &lane) const
{
    const bool endsByTime = warming
                                ? now() < warmUntil
                                : lane.plan.endless && requestLimit == NoLimit;
    if (lane.instant > MostInstantRequests &&
        (endsByTime || now() < lane.measuredFrom)) {
        throw InputError("a timed job would never end, because its requests "
                         "take no time on this drive; count in requests, or "
                         "read addresses that hold data");
    }
}

void
Runner::close(Lane &lane)
{
    lane.state = lane.outstanding ? State::Draining : State::Ended;
    if (lane.state == State::Ended && --running == 0) {
        events.interrupt();
        startGroup();
    }
}

void
Runner::endWarmUp()
{
    for (uint32_t job = 0; job < lanes.size(); ++job) {
        Lane &lane = lanes[job];
        lane.stats = {};
        if (lane.state == State::Submitting) {
            // The wait must not leave a backlog of requests that are due.
            lane.origin = sum(lane.origin, now() - heldSince);
            if (lane.plan.runtime != Never) {
                lane.deadline =
                    sum(std::max(now(), lane.measuredFrom), lane.plan.runtime);
            }
            sleep(job, now());
        }
    }
    warming = false;
    heldSince = Never;
    _submitted = 0;
    _lengths = {};
    resetDrive();
}

} // namespace gemflash
