#include "gemflash/gem5/timeline.hh"

#include "sim/core.hh"

namespace gem5
{

FlashTimeline::FlashTimeline(const FlashTimelineParams &p)
    : SimObject(p), due(
                        [this] {
                            enter(*this, [](gemflash::EventQueue &queue) {
                                queue.runThrough(curTick());
                            });
                        },
                        name())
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
FlashTimeline::serialize(CheckpointOut &) const
{
    fatal("%s: a flash drive cannot be saved in a checkpoint; run without "
          "checkpoints, and switch CPUs to skip ahead",
          name());
}

void
FlashTimeline::loadState(CheckpointIn &)
{
    fatal("%s: a flash drive cannot be restored from a checkpoint; boot with "
          "the drive instead",
          name());
}

} // namespace gem5
