#pragma once

#include "gemflash/channel/traffic.hh"

namespace gemflash
{

/**
 * A faster stand-in for Arbiter, for the commonest channel: one that is
 * trusted, has a ready/busy pin for each die, never pauses a burst, and is not
 * traced or logged. It sends the same rows of the cycle table, and tests/speed
 * holds the two to the same results.
 *
 * It gains by handling plain reads and programs itself, and by putting off two
 * steps that would each need an event:
 *
 * - starting a read's data, when the read will find the bus idle;
 * - confirming a program's data, while no other chain wants the bus.
 *
 * When the channel next acts, it takes those steps as of their own times. A
 * step is overdue if an alarm set for it would have rung by then, which is so
 * for all times before the argument `rungBefore`.
 */
class ExpressPath
{
  public:
    explicit ExpressPath(Traffic &shared) : traffic(shared) {}

    // The channel calls these three as it calls Arbiter's.
    void settle(Time now, Time rungBefore);
    void takeSignal(Time now);
    Time arbitrate(Time now);

    /**
     * Takes the overdue steps, so that statistics and cells are up to date,
     * but leaves to the alarm whatever ends at `alarmAt`. Returns a time by
     * which the alarm must now ring, or Never.
     */
    Time catchUp(Time rungBefore, Time alarmAt);

    /** Takes the traffic over from Arbiter. */
    void enter() { burstMattersAt = traffic.burst.end; }
    /** Hands it back. The arguments and result are those of catchUp(). */
    Time leave(Time rungBefore, Time alarmAt);

  private:
    void sense(Chain &chain, Time now);
    void openBurst(Chain &chain, Time now);
    void startOverdueUnload();
    void endBurst(Time rungBefore);
    void unloaded(Chain &chain, Time now);
    void loaded(Chain &chain, Time now);
    Time nextAlarm(Time now);

    Traffic &traffic;
    /** When a read will find the bus idle and start its data; or Never. */
    Time unloadAt = Never;
    /**
     * If no other chain comes to want the bus, the present burst has no effect
     * on anything before this time. For a load, that is its program's end.
     */
    Time burstMattersAt = 0;
};

} // namespace gemflash
