#include "gemflash/gem5/timeline.hh"

#include <algorithm>
#include <utility>

#include "sim/core.hh"

namespace gem5
{
namespace
{

/**
 * The model's events of a tick run before gem5's ordinary ones. At equal
 * priority the order would depend on when `due` was last moved, and so on
 * which events the express path has saved.
 */
constexpr Event::Priority ModelPriority = Event::Default_Pri - 1;

} // namespace

FlashTimeline::FlashTimeline(const FlashTimelineParams &p)
    : SimObject(p), due(
                        [this] {
                            enter(*this, [](gemflash::EventQueue &queue) {
                                queue.runThrough(curTick());
                            });
                        },
                        name(), false, ModelPriority)
{
    fatal_if(sim_clock::Frequency != gemflash::Second,
             "%s counts picoseconds; leave gem5's tick at its default of 1ps",
             name());
    statistics::registerDumpCallback([this] { catchUp(); });
}

void
FlashTimeline::catchUp()
{
    enter(*this, [](gemflash::EventQueue &) {});
}

void
FlashTimeline::rearm()
{
    const gemflash::Time next = events.nextTime();
    if (next == gemflash::Never) {
        if (due.scheduled()) {
            deschedule(due);
        }
    } else if (!due.scheduled() || due.when() != next) {
        reschedule(due, next, true);
    }
}

void
FlashTimeline::park()
{
    if (!std::exchange(parked, true)) {
        for (Member *member : members) {
            member->park();
        }
    }
}

bool
FlashTimeline::quiet() const
{
    return events.nextTime() > events.now() &&
           std::all_of(members.begin(), members.end(),
                       [](const Member *one) { return one->quiet(); });
}

DrainState
FlashTimeline::drain()
{
    enter(*this, [this](gemflash::EventQueue &) { park(); });
    awaited = !quiet();
    return awaited ? DrainState::Draining : DrainState::Drained;
}

void
FlashTimeline::checkDrain()
{
    if (awaited && !inside && quiet()) {
        awaited = false;
        signalDrainDone();
    }
}

void
FlashTimeline::drainResume()
{
    parked = false;
    enter(*this, [this](gemflash::EventQueue &) {
        for (Member *member : members) {
            member->unpark();
        }
    });
}

void
FlashTimeline::serialize(CheckpointOut &cp) const
{
    flash::saveVersion(cp);
    paramOut(cp, "clock", std::max(curTick(), events.now()));
}

void
FlashTimeline::loadState(CheckpointIn &cp)
{
    if (std::exchange(loaded, true)) {
        return;
    }
    gemflash::Time clock = curTick();
    if (cp.sectionExists(name())) {
        const ScopedCheckpointSection section(cp, name());
        flash::checkVersion(*this, cp);
        paramIn(cp, "clock", clock);
    }
    enterAt(0, *this, [&](gemflash::EventQueue &queue) {
        park();
        for (Member *member : members) {
            member->replay(cp, clock);
        }
        queue.runThrough(std::max(clock, queue.now()));
    });
}

} // namespace gem5
