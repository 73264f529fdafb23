#include "gemflash/gem5/parts/job_gate.hh"

#include <algorithm>
#include <utility>

namespace gem5::flash
{

JobGate::JobGate(gemflash::EventQueue &events, gemflash::BlockDevice &behind)
    : BlockRelay(behind)
{
    join(events);
}

void
JobGate::setLanes(size_t count)
{
    soFar.passed.resize(count);
    waiting.resize(count);
    seen.resize(count);
}

void
JobGate::submit(const gemflash::BlockCommand &command,
                gemflash::BlockClient &client, uint64_t lane)
{
    runner = &client;
    if (replaying) {
        replayOne(command, lane);
    } else if (closed) {
        waiting[lane].push_back(command);
        soFar.held.push_back(lane);
    } else {
        ++soFar.passed[lane];
        drive.submit(command, client, lane);
    }
}

void
JobGate::open()
{
    closed = replaying = false;
    for (const uint64_t lane : std::exchange(soFar.held, {})) {
        GEMFLASH_CHECK(!waiting.at(lane).empty());
        submit(waiting[lane].front(), *runner, lane);
        waiting[lane].pop_front();
    }
}

void
JobGate::replay(Progress saved, gemflash::Time until,
                std::function<void()> start)
{
    GEMFLASH_CHECK(closed && saved.passed.size() == seen.size());
    soFar = std::move(saved);
    replaying = true;
    replayUntil = until;
    startJob = std::move(start);
    schedule(soFar.started, Start);
}

void
JobGate::replayOne(const gemflash::BlockCommand &command, uint64_t lane)
{
    if (seen[lane]++ < soFar.passed[lane]) {
        // Complete it 1 ps later. The Runner would take instant completions
        // for a job that can never end.
        schedule(std::min(now() + 1, replayUntil), Completed, lane);
    } else if (waiting[lane].size() <
               size_t(
                   std::count(soFar.held.begin(), soFar.held.end(), lane))) {
        waiting[lane].push_back(command);
    } else {
        // The real run was slower, and its runtime ended before this one.
        schedule(replayUntil, Completed, lane);
    }
}

void
JobGate::handle(uint8_t kind, uint32_t lane)
{
    if (kind == Start) {
        startJob();
    } else {
        runner->completed(
            {{}, gemflash::Outcome::Success, lane, now(), now()});
    }
}

} // namespace gem5::flash
