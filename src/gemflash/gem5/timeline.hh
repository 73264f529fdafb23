#pragma once

#include "gemflash/core/event_queue.hh"
#include "gemflash/gem5/glue.hh"
#include "params/FlashTimeline.hh"
#include "sim/sim_object.hh"

namespace gem5
{

/** Holds the model's event queue. One gem5 event follows its head. */
class FlashTimeline : public SimObject
{
  public:
    explicit FlashTimeline(const FlashTimelineParams &p);

    /** The only way into the model. `work` gets the event queue. */
    template <class Work> void enter(const SimObject &caller, Work &&work)
    {
        GEMFLASH_CHECK(!inside);
        inside = true;
        flash::guarded(caller, [&] {
            // The model is ahead only after FlashController::finish().
            events.advanceTo(std::max(curTick(), events.now()));
            work(events);
        });
        inside = false;
        rearm();
    }

    /** Brings the model's clock to the present, for reading statistics. */
    void catchUp();

    void serialize(CheckpointOut &cp) const override;
    void loadState(CheckpointIn &cp) override;

  private:
    void rearm();

    gemflash::EventQueue events;
    EventFunctionWrapper due;
    bool inside = false;
};

} // namespace gem5
