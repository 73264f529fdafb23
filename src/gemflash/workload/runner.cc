#include "gemflash/workload/runner.hh"

#include <utility>

#include "gemflash/drive/placement.hh"
#include "gemflash/ftl/lookahead.hh"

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

uint64_t
transferred(const BlockCommand &command)
{
    return command.op <= Op::Write ? command.sectors : 0;
}

void
count(JobStats &stats, const Completion &completion)
{
    const BlockCommand &command = completion.command;
    ++stats.requests[size_t(command.op)];
    // What a zone refuses has moved nothing.
    stats.sectors[size_t(command.op)] +=
        completion.outcome < Outcome::ZoneBoundary ? command.sectors : 0;
    stats.lastCompleted = completion.completed;
    stats.latencies[std::min<size_t>(size_t(command.op), 2)].add(
        completion.completed - completion.submitted);
}

} // namespace

Runner::Runner(EventQueue &queue, BlockDevice &drive, const Lookahead *ahead)
    : events(queue), device(&drive), lookahead(ahead)
{
    join(events);
}

void
Runner::add(const JobConfig &job, uint64_t seed)
{
    JobTarget target{device->capacitySectors()};
    if (const ZoneTable *zones = device->zones()) {
        target.zones = zones->layout;
    }
    if (const Placement *placement = device->placement()) {
        target.placement = placement->layout;
    }
    for (auto &[source, plan, zoned] :
         copiesOf(job, target, seed, uint32_t(lanes.size()), requestLimit)) {
        add(std::move(source), plan);
        if (zoned) {
            lanes.back().zoned = true;
            zonedHost.add(lanes.size() - 1, *zoned);
        }
    }
}

void
Runner::add(std::shared_ptr<Source> source, const Plan &plan)
{
    limits.add(plan);
    Lane &lane = lanes.emplace_back();
    lane.source = std::move(source);
    lane.plan = plan;
    lane.watchesClock = lane.source->watchesClock();
    ++waiting;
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
    if (zonedHost.imitates()) {
        refuseSetting("precondition", "workload cannot age a drive with "
                                      "imitated zones; use a warm-up");
    }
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
    GEMFLASH_CHECK(waiting == lanes.size());
    startedAt = now();
    startJobs();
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
    waiting = 0;
    for (Lane &lane : lanes) {
        if (lane.state == State::Submitting) {
            close(lane);
        }
    }
}

/** As in fio, a job that waits for its startdelay holds up no other. */
void
Runner::startJobs()
{
    Time soonest = Never;
    for (uint32_t job = 0; waiting > 0 && job < lanes.size(); ++job) {
        Lane &lane = lanes[job];
        if (lane.state != State::Waiting) {
            continue;
        }
        if (const Time due = sum(startedAt, lane.plan.notBefore);
            due > now()) {
            soonest = std::min(soonest, due);
            continue;
        }
        if (lane.plan.stonewall && running > 0) {
            break;
        }
        lane.state = State::Submitting;
        lane.origin = sum(now(), lane.plan.delay);
        lane.measuredFrom = sum(lane.origin, lane.plan.ramp);
        if (lane.plan.runtime != Never) {
            lane.deadline = sum(lane.measuredFrom, lane.plan.runtime);
        }
        ++running;
        --waiting;
        sleep(job, lane.origin);
    }
    if (soonest != Never && soonest != std::exchange(nextStart, soonest)) {
        scheduleLast(soonest, StartJobs, 0);
    }
    if (done() && whenDone) {
        whenDone();
    }
}

void
Runner::sleep(uint32_t job, Time until)
{
    if (!lanes[job].asleep) {
        lanes[job].asleep = true;
        // A host outside the model also finds that instant's events done.
        scheduleLast(until, Wake, job);
    }
}

void
Runner::handle(uint8_t kind, uint32_t job)
{
    if (kind == Wake) {
        lanes[job].asleep = false;
        feed(job);
    } else if (waiting > 0) {
        startJobs();
    }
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
    lane.hungryAt = NoIndex;
    while (lane.state == State::Submitting && !lane.asleep &&
           lane.sectors < lane.plan.mostSectors) {
        if (lane.outstanding >= lane.plan.depth) {
            lane.hungryAt = lane.plan.refillDepth;
            return;
        }
        if (!warming && lane.stats.submitted >= lane.plan.requests) {
            cutShort(lane, job);
            continue;
        }
        if (!fetch(lane)) {
            close(lane);
            return;
        }
        if (lane.next().command.op == Pause) {
            if (lane.outstanding > 0) {
                lane.hungryAt = 0;
                return;
            }
            pause(lane, job);
            continue;
        }
        const Time due = sum(lane.origin, lane.next().time);
        if (!warming && std::max(due, now()) >= lane.deadline) {
            if (lane.plan.lingers && now() < lane.deadline) {
                sleep(job, lane.deadline);
            } else {
                cutShort(lane, job);
            }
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

void
Runner::pause(Lane &lane, uint32_t job)
{
    const Time until = std::min(sum(now(), lane.next().time),
                                warming ? Never : lane.deadline);
    ++lane.used;
    if (until > now()) {
        sleep(job, until);
    }
}

/** False once the source has run out, and all of it has been submitted. */
inline bool
Runner::fetch(Lane &lane)
{
    constexpr uint32_t Least = 4;
    if (lane.watchesClock) {
        if (lane.fetched == lane.used) {
            lane.source->setClock(now() - std::min(lane.origin, now()));
            lane.fetched += lane.source->next(lane.next());
        }
    } else if (lane.fetched - lane.used <= Least) {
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
    if (lane.plan.slips) {
        lane.origin += now() - due;
    }
    BlockCommand &command = lane.next().command;
    lane.lastOp = command.op;
    // A ZonedHost may change a request's length.
    lane.sectors += lane.zoned ? 0 : transferred(command);
    if (!lane.plan.keepsTenants) {
        command.issuer.tenant = Issuer::tenantFor(job);
    }
    _lengths.add(command);
    ++lane.used;
    ++lane.outstanding;
    ++outstanding;
    if (lane.zoned) {
        zonedHost.submit(job, command);
    } else {
        device->submit(command, *this, job);
    }
    if (++_submitted >= requestLimit && !warming && !lane.closing) {
        reachLimit();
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
    lane.sectors -= lane.zoned ? 0 : transferred(completion.command);
    --lane.outstanding;
    --outstanding;

    if (lane.state == State::Draining) {
        close(lane);
    } else if (!lane.asleep && lane.outstanding <= lane.hungryAt) {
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

/** Ends a job whose time or count has run out, after its closing flushes. */
void
Runner::cutShort(Lane &lane, uint32_t job)
{
    if (lane.plan.closingFlushes == 0 || lane.lastOp == Op::Flush) {
        close(lane);
        return;
    }
    std::vector<TimedCommand> flushes;
    for (uint32_t count = 0; count < lane.plan.closingFlushes; ++count) {
        flushes.push_back({0, {Pause, false, {}, 0}});
        flushes.push_back({0, {Op::Flush, false, {}, 0}});
    }
    lane.source = std::make_shared<RequestList>(std::move(flushes));
    lane.fetched = lane.used;
    lane.closing = true;
    lane.plan.requests = NoLimit;
    lane.origin = std::min(lane.origin, now());
    lane.deadline = Never;
    // It may be asleep until a request that will not now be made.
    lane.asleep = false;
    sleep(job, now());
}

void
Runner::reachLimit()
{
    waiting = 0;
    for (uint32_t job = 0; job < lanes.size(); ++job) {
        if (lanes[job].state == State::Submitting && !lanes[job].closing) {
            cutShort(lanes[job], job);
        }
    }
}

void
Runner::close(Lane &lane)
{
    lane.state = lane.outstanding ? State::Draining : State::Ended;
    if (lane.state == State::Ended && --running == 0) {
        events.interrupt();
        startJobs();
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
