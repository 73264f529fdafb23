#pragma once

#include <utility>

#include "gemflash/channel/chain_list.hh"
#include "gemflash/channel/sequencer.hh"
#include "gemflash/channel/status_monitor.hh"

namespace gemflash
{

/**
 * A bus with its dies. It takes transactions, and decides whose commands go
 * on the wires: status reads first, then array commands, then data, and
 * within each the oldest.
 */
class Channel final : public Process
{
  public:
    explicit Channel(const ChannelSettings &given);

    /** `index` is way * dies per way + die. */
    void attach(uint32_t index, Die &die);
    /** Throws InputError unless every place has a die, all of one shape. */
    void checkWiring() const;
    /**
     * Starts the dies too. `index` is this channel's in its drive. To save
     * time, the dies do not check the reads and programs of a `trusted` user.
     */
    void start(EventQueue &events, TransactionSink &reportTo, uint32_t index,
               uint64_t seed, Contents contents, bool trusted = false);
    /** After start(), which names the first. */
    void reportTo(TransactionSink &to) { sink = &to; }
    void traceTo(BusTrace &trace);

    /** Nothing starts until dispatch(), so that planes can be joined. */
    void enqueue(Transaction &transaction);
    void dispatch();
    /** If not, dispatch() would do nothing. */
    bool needsDispatch() const
    {
        // While reporting, the channel is about to do the same.
        return (stirred || alarmAt == now()) && !reporting;
    }
    size_t outstanding() const { return enqueued - reported; }
    /** When the last transaction ended. */
    Time lastActivity() const { return lastFinished; }
    /** Nothing is on the wires, or will be. */
    bool quiet() const { return outstanding() == 0 && !monitor.inRound(); }
    /** Only while quiet(). Includes the dies' cells. */
    void visitCheckpoint(Archive &archive);

    const ChannelSettings &settings() const { return _settings; }
    uint32_t dieCount() const { return dieTotal; }
    Die &die(uint32_t index) const { return *dies[index]; }
    /** For a user who sends ONFI cycles, while no transaction is out. */
    Bus &wires() { return bus; }

    /** Since its dies' statistics were reset. */
    uint64_t bytesProgrammed();
    Readings readings();
    /** With each die's, as "dieN.". */
    void readAll(Readings &into, const std::string &prefix);
    /** Does not reset the dies'. */
    void resetStats();
    void setLog(Log *to);

  private:
    using WaitingChains = ChainList<&Chain::turn>;

    void deriveStats();
    /** Does what has been put off, so that the statistics are right. */
    void catchUp();
    void act();
    Time ringInFull();
    void settle();
    void report();
    void seenReady(Chain &chain, Time now);
    void follow(Chain &chain, Need need, Time now);
    /** Returns when the channel must next act, or Never. */
    Time arbitrate();
    void grantNext();
    void grantCommand(Chain &chain);
    void grantTransfer(Chain &chain);
    /** Returns when the burst must next be looked at. */
    Time pauseIfWanted();
    void endBurst();

    /** Reads that became ready before `now` begin to wait for the bus. */
    void admitQuietReads(Time now)
    {
        while (monitor.nextQuietPin() < now) {
            Chain &reader = monitor.takeQuietPin();
            reader.wantedAt = reader.readiness.key;
            transfers.add(reader);
        }
    }

    void stir(Sequencer &sequencer)
    {
        if (sequencer.mayStart() && !sequencer.stirred) {
            sequencer.stirred = true;
            sequencer.nextStirred = std::exchange(stirred, &sequencer);
        }
    }

    void startWork(Time now)
    {
        for (; stirred; stirred = stirred->nextStirred) {
            startWork(*stirred, now);
        }
    }

    void startWork(Sequencer &sequencer, Time now);

    void countWait(const Chain &chain, Time now)
    {
        bus.stats.contention += now - chain.wantedAt;
        chain.target.die->stats().busWait += now - chain.wantedAt;
    }

    void measureBurst(uint32_t bytes)
    {
        if (bytes != burst.bytes) {
            burst.bytes = bytes;
            burst.length = bus.timing.burst(bytes);
        }
    }

    void sizeBurst(uint32_t bytes, Direction direction)
    {
        measureBurst(bytes);
        freeAt = burst.end =
            burst.start + burst.length + bus.postamble(direction);
    }

    bool chainsWait() const
    {
        return (commands.firstKey() & transfers.firstKey()) != Never;
    }

    /** Something must be done as soon as the bus is free. */
    bool busWanted() const
    {
        return burst.chain || chainsWait() || paused || !finished.empty();
    }

    void wakeAt(Time when)
    {
        alarmAt = when;
        setAlarm(when);
    }

    // In channel_polling.cc.
    void keepPolling();
    void handle(uint8_t kind, uint32_t argument) override;
    void settleRound();
    void takeObserved();
    Time arbitrateWithPolls();

    // In express.cc.
    Time ring(Time now) override;
    void leaveExpress();
    Time expressAct(Time now);
    void expressSettle(Time now);
    void expressEndBurst();
    void expressStartLazyRead();
    void expressUnloaded(Chain &chain, Time now);
    void expressLoaded(Chain &chain, Time now);
    void expressGrant(Time now);
    Time expressNext(Time now);
    void expressCatchUp();
    void expressSense(Chain &chain, Time now);
    void expressOpen(Chain &chain, Time now);

    bool express = false;
    bool reporting = false;
    uint32_t dieTotal;
    Time alarmAt = Never;
    /** The bus can be granted from then, though a turn-round may remain. */
    Time freeAt = 0;
    /**
     * A read will find the bus idle then. That needs no event: it starts to
     * move, as of that time, when the channel next acts.
     */
    Time lazyAt = Never;
    /**
     * Nor does the end of a load, while no other chain wants the bus. Nothing
     * can come of the present burst before then.
     */
    Time burstMattersAt = 0;
    /** The first of the dies that may have something new to start. */
    Sequencer *stirred = nullptr;
    Chain *paused = nullptr;
    Burst burst;
    WaitingChains commands;
    WaitingChains transfers;
    TransactionList finished;
    uint64_t enqueued = 0;
    uint64_t reported = 0;
    Time lastFinished = 0;
    TransactionSink *sink = nullptr;
    Log *log = nullptr;
    std::vector<Sequencer> sequencers;

    ChannelSettings _settings;
    Bus bus;
    StatusMonitor monitor;
    /** The next status read of a round, or its end. */
    Time pollAt = Never;
    Time lastIdleRound = Never;

    std::unique_ptr<SchedulingPolicy> policy;
    Sequencer::Context context{_settings, *policy, bus, finished};
    std::vector<Die *> dies;
    std::vector<Chain> chains;
    /** The fewest that any die has. */
    uint32_t chainsPerDie = NoIndex;
    Time statsSince = 0;
};

} // namespace gemflash
