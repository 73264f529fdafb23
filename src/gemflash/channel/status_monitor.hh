#pragma once

#include "gemflash/channel/chain.hh"
#include "gemflash/channel/status_scheme.hh"

namespace gemflash
{

/**
 * The only part of a channel that knows when dies really are ready. It lets
 * that out as the wiring allows: by a pin, or by a round of status reads.
 */
class StatusMonitor
{
  public:
    StatusMonitor(const ChannelSettings &given, Bus &wires,
                  ChannelStats &counters);

    /** `enhanced`: a way has several dies or planes to tell apart. */
    void start(bool enhanced);

    /** Returns when to call signal(), or Never if that call is arranged. */
    Time watch(Chain &chain, Time readyAt);
    /** The die's pin changes, if this is still the time for it. */
    void signal(Chain &chain, Time now);
    /** If not, every die has its own pin, and only pinRose() is needed. */
    bool polls() const { return scheme.wiring != Wiring::Dedicated; }
    /** Whether this is still the time at which the chain's own pin rises. */
    static bool pinRose(Chain &chain, Time now)
    {
        if (!chain.watched || chain.readyAt != now) {
            return false;
        }
        chain.watched = false;
        return true;
    }
    /** Chains seen to be ready. The channel empties this. */
    std::vector<Chain *> observed;

    void transferEnded() { owed |= scheme.polling == Polling::Transfer; }
    /** When a burst that began at `start` should pause for a round. */
    Time nextSneak(Time start) const;
    void burstPausesForRound() { owed = true; }

    /** Whether a round must come before other work. */
    bool roundWanted() const
    {
        return interrupts > 0 || (owed && !watching.empty());
    }

    void forgetRound() { owed = false; }
    /** Returns when to call continueRound(). */
    Time startRound(Time now);
    Time continueRound(Time now);
    bool inRound() const { return !round.empty(); }
    Time roundEnd() const { return roundStart + round.size() * pollLength; }
    void endRound();

    /** When the next round starts if the bus stays idle, or Never. */
    Time nextIdleRound(Time now) const;
    /**
     * Rounds that can find nothing need no events. If the rounds from `first`
     * are such, this leaves them to catchUp() and returns true.
     */
    bool sleepFrom(Time first);
    /** Counts the rounds slept through; true if one may be in progress. */
    bool catchUp(Time now) { return sleepingFrom != Never && wake(now); }

    const StatusScheme scheme;

  private:
    using Wiring = StatusScheme::Wiring;
    using Polling = StatusScheme::Polling;

    struct Poll
    {
        Chain *chain;
        uint64_t serial;
        bool ready;
    };

    void observe(Chain &chain, Time now);
    void observeWayIfHigh(uint32_t way, Time now);
    void listInterrupted();
    bool wake(Time now);
    bool literal() const { return settings.literal_polls || bus.trace; }

    const ChannelSettings &settings;
    Bus &bus;
    ChannelStats &stats;
    bool enhancedStatus = true;
    Time pollLength = 0;
    Time latency;

    /** Chains whose dies are not known to be ready, in order of id. */
    std::vector<Chain *> watching;
    /** Those of them that are in fact ready. */
    uint32_t unnoticed = 0;
    uint32_t interrupts = 0;
    bool owed = false;
    Time pollDue = 0;
    Time sleepingFrom = Never;

    std::vector<Poll> round;
    Time roundStart = 0;
    size_t polled = 0;
};

} // namespace gemflash
