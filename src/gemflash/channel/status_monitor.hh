#pragma once

#include "gemflash/channel/chain_list.hh"
#include "gemflash/channel/status_scheme.hh"

namespace gemflash
{

/**
 * The only part of a channel that knows when dies really are ready. It lets
 * that out as the wiring allows: by a die's own ready/busy pin, or by a round,
 * in which the status of each die that is thought busy is read in turn.
 */
class StatusMonitor
{
  public:
    StatusMonitor(const ChannelSettings &given, Bus &wires);

    /**
     * `enhanced`: a way has several dies or planes, so status reads name one.
     * `plainReads`: a read that has ended wants only to move its data.
     */
    void start(bool enhanced, bool plainReads);

    /** The chain waits for its die, which will be ready at `readyAt`. */
    void watch(Chain &chain, Time readyAt)
    {
        if (chain.step == Chain::Step::Unload && listsReadsApart) {
            watchRead(chain, readyAt);
        } else {
            watchSignal(chain, readyAt);
        }
    }

    /** Whether it needs status reads. If not, every die has its own pin. */
    bool polls() const { return scheme.wiring != Wiring::Dedicated; }
    /** When the controller next sees a pin change, or Never. */
    Time nextSignal() const
    {
        // The maximum keeps Never from wrapping round.
        const Time readyAt = signals.firstKey();
        return std::max(readyAt, readyAt + latency);
    }

    // For dies with their own pins.

    void watchPin(Chain &chain, Time readyAt)
    {
        chain.watched = true;
        chain.readiness.key = readyAt;
        signals.add(chain);
    }
    Time nextPin() const { return signals.firstKey(); }
    /**
     * Plain reads are listed apart from the other pins. One that ends while
     * the bus is busy can only queue for it, and so needs no event.
     */
    void watchRead(Chain &chain, Time readyAt)
    {
        chain.readiness.key = readyAt;
        reads.add(chain);
    }
    Time nextReadEnd() const { return reads.firstKey(); }
    const Chain &firstRead() const { return reads.first(); }
    Chain &takeFirstRead() { return reads.takeFirst(); }
    /** Of both lists, the first chain whose pin rises at `now`; or null. */
    Chain *takePin(Time now)
    {
        const bool signalled = signals.firstKey() == now;
        if (reads.firstKey() == now &&
            !(signalled && &signals.first() < &reads.first())) {
            return &reads.takeFirst();
        }
        if (!signalled) {
            return nullptr;
        }
        signals.first().watched = false;
        return &signals.takeFirst();
    }

    // For a channel that polls.

    /** nextSignal() has come. */
    void signal(Time now);
    /** Chains that have been seen to be ready. The arbiter empties this. */
    std::vector<Chain *> observed;

    void transferEnded() { roundOwed |= scheme.polling == Polling::Transfer; }
    /** When a burst that began at `start` should pause for a round. */
    Time nextSneak(Time start) const;
    void burstPausesForRound() { roundOwed = true; }

    /** Whether a round must come before other work. */
    bool roundWanted() const
    {
        return interrupts > 0 || (roundOwed && !watching.empty());
    }
    /** The bus goes to other work, as a round would have no die to ask. */
    void forgetRound() { roundOwed = false; }
    /** Both return when to call continueRound(), or when the round ends. */
    Time startRound(Time now);
    Time continueRound(Time now);
    bool inRound() const { return !round.empty(); }
    Time roundEnd() const { return roundStart + round.size() * pollLength; }
    void endRound();

    /** When the next round starts if the bus stays idle, or Never. */
    Time nextIdleRound(Time now) const;
    /**
     * Idle rounds need no events while no watched die is ready. If that is so
     * from `first` on, this leaves them to catchUp() and returns true.
     */
    bool sleepFrom(Time first);
    /** Counts the rounds slept through; true if one may be in progress. */
    bool catchUp(Time now) { return sleepingFrom != Never && wake(now); }

    const StatusScheme scheme;

  private:
    using Wiring = StatusScheme::Wiring;
    using Polling = StatusScheme::Polling;

    /** One status read of a round, and what it finds. */
    struct Poll
    {
        Chain *chain;
        uint64_t serial;
        bool ready;
    };

    using ByReadiness = ChainList<&Chain::readiness>;

    void watchSignal(Chain &chain, Time readyAt);
    void observe(Chain &chain, Time now);
    void observeWayIfHigh(uint32_t way, Time now);
    void listInterrupted();
    bool wake(Time now);
    /** Whether each poll is sent with an event, and not merely counted. */
    bool literal() const { return settings.literal_polls || bus.trace; }

    bool listsReadsApart = false;
    bool roundOwed = false;
    /** From a die's interrupt until the controller acts; else 0. */
    Time latency;
    /** Chains whose dies are still busy, the first to be ready first. */
    ByReadiness signals;
    ByReadiness reads;

    const ChannelSettings &settings;
    Bus &bus;
    bool enhancedStatus = true;
    Time pollLength = 0;

    /** Chains whose dies are not known to be ready, in the dies' order. */
    std::vector<Chain *> watching;
    /** How many of them are in fact ready, and how many have interrupted. */
    uint32_t unnoticed = 0;
    uint32_t interrupts = 0;
    /** The earliest start of the next idle round. */
    Time pollDue = 0;
    Time sleepingFrom = Never;

    std::vector<Poll> round;
    Time roundStart = 0;
    /** How many of the round's polls have been sent. */
    size_t polled = 0;
};

} // namespace gemflash
