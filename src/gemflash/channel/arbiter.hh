#pragma once

#include "gemflash/channel/traffic.hh"

namespace gemflash
{

/**
 * Decides who has the bus: status reads first, then array commands, then data,
 * and within each the oldest. This is the long way, which serves every status
 * scheme and every kind of die. ExpressPath must give the same results.
 *
 * Whenever the channel acts, it calls settle(), then takeSignal() if its alarm
 * rang, and then arbitrate().
 */
class Arbiter
{
  public:
    explicit Arbiter(Traffic &shared) : traffic(shared) {}

    /** Takes in the bursts, reads and rounds that have ended by `now`. */
    void settle(Time now);
    /** Takes in one pin that changes at `now`, or sends the next poll. */
    void takeSignal(Time now);
    /** Grants the bus if it is free. Returns when to act next, or Never. */
    Time arbitrate(Time now);

    /**
     * After arbitrate(): when a round of status reads on the idle bus needs an
     * event, or Never. It gives each time once.
     */
    Time takeIdleRound() { return std::exchange(newIdleRound, Never); }
    /** That event has come. Starts the round, if the bus is still idle. */
    void startIdleRound(Time now);

    Log *log = nullptr;

  private:
    bool busWanted() const;
    void grantNext(Time now);
    void grantTransfer(Chain &chain, Time now);
    Time pauseIfWanted(Time now);
    void endBurst(Time now);

    void settleRound(Time now);
    void takeObserved(Time now);
    Time arbitrateWithPolls(Time now);

    Traffic &traffic;
    /** The chain whose burst is paused, or null. */
    Chain *paused = nullptr;
    /** When the round's next status read starts, or the round ends. */
    Time pollAt = Never;
    Time lastIdleRound = Never;
    Time newIdleRound = Never;
};

} // namespace gemflash
