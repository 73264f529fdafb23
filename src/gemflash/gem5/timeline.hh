#pragma once

#include "gemflash/core/event_queue.hh"
#include "gemflash/gem5/glue.hh"
#include "params/FlashTimeline.hh"
#include "sim/sim_object.hh"

namespace gem5
{

/**
 * Holds the model's event queue, and keeps one gem5 event scheduled for the
 * model's next. It drains for all its members together, since each one's work
 * can wake the others.
 */
class FlashTimeline : public SimObject
{
  public:
    /** The timeline calls these from inside the model, in order of joining. */
    class Member
    {
      public:
        virtual ~Member() = default;
        /** Start nothing new, but finish what is under way. */
        virtual void park() {}
        virtual bool quiet() const { return true; }
        virtual void unpark() {}
        /** On a restore, before the model's clock moves from 0 to `until`. */
        virtual void replay(CheckpointIn &, gemflash::Time /*until*/) {}
    };

    explicit FlashTimeline(const FlashTimelineParams &p);

    void join(Member &member) { members.push_back(&member); }

    /** The only way into the model. `work` gets the event queue. */
    template <class Work> void enter(const SimObject &caller, Work &&work)
    {
        enterAt(curTick(), caller, work);
    }

    /** Brings the model's clock to the present, for reading statistics. */
    void catchUp();
    /** For a member that has gone quiet outside the model. */
    void checkDrain();

    DrainState drain() override;
    void drainResume() override;
    void serialize(CheckpointOut &cp) const override;
    /**
     * Parks the members and sets the clock. Each calls this before it loads
     * its own state, since gem5 loads in order of name.
     */
    void loadState(CheckpointIn &cp) override;

  private:
    template <class Work>
    void enterAt(Tick time, const SimObject &caller, Work &&work)
    {
        GEMFLASH_CHECK(!inside);
        inside = true;
        flash::guarded(caller, [&] {
            // The model is ahead after finish(), or after an atomic access.
            if (time >= events.now()) {
                events.advanceTo(time);
                // Steps that the express path put off until this very tick
                // come before `work`, as their events would have.
                if (events.nextTime() > time) {
                    events.endInstant();
                }
            }
            work(events);
        });
        inside = false;
        rearm();
        if (awaited) {
            checkDrain();
        }
    }

    /** Moves `due` to the model's next event. */
    void rearm();
    void park();
    bool quiet() const;

    gemflash::EventQueue events;
    EventFunctionWrapper due;
    std::vector<Member *> members;
    bool inside = false;
    bool parked = false;
    /** gem5 waits to be told that the drain is done. */
    bool awaited = false;
    bool loaded = false;
};

} // namespace gem5
