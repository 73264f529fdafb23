#pragma once

#include <utility>

#include "gemflash/channel/chain_list.hh"
#include "gemflash/channel/sequencer.hh"
#include "gemflash/channel/status_monitor.hh"

namespace gemflash
{

/**
 * The work in progress on one channel: where each chain waits, and what is on
 * the bus. Arbiter and ExpressPath both act on it, so either can take over
 * from the other in mid-run. The steps that they share are here.
 */
class Traffic
{
  public:
    using WaitingChains = ChainList<&Chain::turn>;

    explicit Traffic(const ChannelSettings &settings);

    /** Makes a sequencer and its chains for each die. */
    void start(const std::vector<Die *> &dies, bool trusted);
    /** Only while nothing is in progress. */
    void visitCheckpoint(Archive &archive);

    void enqueue(Transaction &transaction)
    {
        Sequencer &sequencer = sequencers[transaction.die];
        sequencer.enqueue(transaction);
        listToStart(sequencer);
    }

    /** Notes that the die may have something new to start. */
    void listToStart(Sequencer &sequencer)
    {
        if (sequencer.mayStart() && !sequencer.listedToStart) {
            sequencer.listedToStart = true;
            sequencer.nextToStart = std::exchange(toStart, &sequencer);
        }
    }

    bool mayStartWork() const { return toStart; }

    /** Lets the listed dies start chains, which then queue for the bus. */
    void startWork(Time now)
    {
        for (; toStart; toStart = toStart->nextToStart) {
            startWork(*toStart, now);
        }
    }

    /** Puts the chain where it waits for what it needs. */
    void route(Chain &chain, Need need, Time now)
    {
        if (need.kind == Need::Kind::Bus) {
            chain.wantedAt = now;
            (chain.movesData() ? transfers : commands).add(chain);
            return;
        }
        if (need.kind == Need::Kind::Ready) {
            monitor.watch(chain, need.amount);
            // Only a running write, which a read may suspend, lets more start.
            if (chain.step != Chain::Step::Check) {
                return;
            }
        }
        listToStart(*chain.sequencer);
    }

    /** The controller has learned that the chain's die is ready. */
    void seenReady(Chain &chain, Time now);

    /** Reads that ended before `now` queue for the bus, as of their ends. */
    void admitSensedReads(Time now)
    {
        while (monitor.nextReadEnd() < now) {
            Chain &reader = monitor.takeFirstRead();
            reader.wantedAt = reader.readiness.key;
            transfers.add(reader);
        }
    }

    bool chainsWait() const
    {
        // An empty list's key is Never, which has every bit set.
        return (commands.firstKey() & transfers.firstKey()) != Never;
    }

    /** The chain gets the bus at `now`: counts how long it has waited. */
    void countWait(const Chain &chain, Time now)
    {
        bus.stats.contention += now - chain.wantedAt;
        chain.target.die->stats().busWait += now - chain.wantedAt;
    }

    /** Gives the bus to a chain whose step moves no data. */
    void grantCommand(Chain &chain, Time now);

    /** Sets the burst's size. Most are like the last, and need no division. */
    void measureBurst(uint32_t bytes)
    {
        if (bytes != burst.bytes) {
            burst.bytes = bytes;
            burst.length = bus.timing.burst(bytes);
        }
    }

    /** Also sets its end, from its start, and keeps the bus until then. */
    void sizeBurst(uint32_t bytes, Direction direction)
    {
        measureBurst(bytes);
        freeAt = burst.end =
            burst.start + burst.length + bus.cycles.tail(direction).postamble;
    }

    /** The bus can be granted from then, though a turn-round may remain. */
    Time freeAt = 0;
    Burst burst;
    /** The chains that wait for the bus, oldest first. */
    WaitingChains commands;
    WaitingChains transfers;
    /** Transactions that are done but not yet reported. */
    TransactionList finished;

  private:
    void startWork(Sequencer &sequencer, Time now);

    /** The first of the dies that are listed to start. */
    Sequencer *toStart = nullptr;
    std::vector<Sequencer> sequencers;

  public:
    Bus bus;
    StatusMonitor monitor;

  private:
    Chosen<SchedulingPolicy> policy;
    Sequencer::Context context;
    std::vector<Chain> chains;
};

} // namespace gemflash
