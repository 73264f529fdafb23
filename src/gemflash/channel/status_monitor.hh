#pragma once

#include "gemflash/channel/chain_list.hh"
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

    /**
     * `enhanced`: a way has several dies or planes to tell apart.
     * `plainReads`: a read that is ready wants only to move its data.
     */
    void start(bool enhanced, bool plainReads);

    void watch(Chain &chain, Time readyAt)
    {
        if (chain.step == Chain::Step::Unload && quietReads) {
            watchQuietly(chain, readyAt);
        } else {
            watchClosely(chain, readyAt);
        }
    }

    /** When a die's pin next changes in a way that cannot wait, or Never. */
    Time nextSignal() const
    {
        const Time readyAt = signals.firstKey();
        return std::max(readyAt, readyAt + latency);
    }
    /** That time has come. Only if it polls(). */
    void signal(Time now);
    /** If not, every die has its own pin. */
    bool polls() const { return scheme.wiring != Wiring::Dedicated; }

    // These are for dies with their own pins.
    void watchPin(Chain &chain, Time readyAt)
    {
        chain.watched = true;
        chain.readiness.key = readyAt;
        signals.add(chain);
    }
    Time nextPin() const { return signals.firstKey(); }
    /** For a plain read, which needs no event while the bus is busy. */
    void watchQuietly(Chain &chain, Time readyAt)
    {
        chain.readiness.key = readyAt;
        quiet.add(chain);
    }
    Time nextQuietPin() const { return quiet.firstKey(); }
    const Chain &firstQuietPin() const { return quiet.first(); }
    Chain &takeQuietPin() { return quiet.takeFirst(); }
    /** The first chain whose own pin rises now, or null. */
    Chain *takePin(Time now)
    {
        const bool signalled = signals.firstKey() == now;
        if (quiet.firstKey() == now &&
            !(signalled && &signals.first() < &quiet.first())) {
            return &quiet.takeFirst();
        }
        if (!signalled) {
            return nullptr;
        }
        signals.first().watched = false;
        return &signals.takeFirst();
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

    using ByReadiness = ChainList<&Chain::readiness>;

    void watchClosely(Chain &chain, Time readyAt);
    void observe(Chain &chain, Time now);
    void observeWayIfHigh(uint32_t way, Time now);
    void listInterrupted();
    bool wake(Time now);
    bool literal() const { return settings.literal_polls || bus.trace; }

    bool quietReads = false;
    bool owed = false;
    Time latency;
    /** Chains whose dies' pins have yet to change. */
    ByReadiness signals;
    ByReadiness quiet;

    const ChannelSettings &settings;
    Bus &bus;
    ChannelStats &stats;
    bool enhancedStatus = true;
    Time pollLength = 0;

    /** Chains whose dies are not known to be ready, in order of address. */
    std::vector<Chain *> watching;
    /** Those of them that are in fact ready. */
    uint32_t unnoticed = 0;
    uint32_t interrupts = 0;
    Time pollDue = 0;
    Time sleepingFrom = Never;

    std::vector<Poll> round;
    Time roundStart = 0;
    size_t polled = 0;
};

} // namespace gemflash
