#pragma once

#include "gemflash/channel/die_queue.hh"

namespace gemflash
{

/**
 * Turns one die's transactions into chains of ONFI commands. Which operation
 * comes next is in sequencer.cc; its bus cycles are in commands.cc.
 */
class alignas(CacheLine) Sequencer
{
  public:
    /** What the sequencers of one channel share. */
    struct Context
    {
        const ChannelSettings &settings;
        const SchedulingPolicy &policy;
        Bus &bus;
        /** Transactions that are done but not yet reported. */
        TransactionList &finished;
    };

    /** One chain for writes, and one for each plane that reads alone. */
    static uint32_t chainsFor(const DieSettings &die);

    /**
     * `allLegal`: the die is given whole reads and programs, unchecked and
     * without data. The bus sees no difference.
     */
    Sequencer(const Context &shared, Chain *firstChain, bool allLegal);

    void enqueue(Transaction &transaction) { queue.add(transaction); }
    /** If not, startWork() would find nothing. */
    bool mayStart() const
    {
        return writing ? suspendsErases
                       : !queue.empty() && reading < readerCount;
    }
    /** A chain that now needs the bus, or null. */
    Chain *startWork(Time now);
    /** After that gave a chain: whether to ask again. */
    bool mayStartMore() const { return readerCount > 1 && mayStart(); }

    /** The chain has the bus, for a step that moves no data. */
    Need command(Chain &chain);
    /** The chain has the bus, to start or resume a burst. */
    Need openBurst(Chain &chain);
    void burstPaused(Chain &chain, const Burst &burst, Time now);
    /** Its burst has ended. */
    Need unloaded(Chain &chain, const Burst &burst, Time now);
    Need loaded(Chain &chain, const Burst &burst, Time now);
    /** Its die was seen to be ready. */
    Need ready(Chain &chain, Time now);

    // The parts of those that the channel's express path uses too.
    bool suspends() const { return suspendsErases; }
    bool partial(const Transaction &read) const { return queue.partial(read); }
    /** Its command is a read at the retry level that the die has. */
    bool readsPlainly(const Chain &chain) const
    {
        return &chain != &writer && chain.current->retry == retryLevel;
    }
    void restReader(Chain &chain)
    {
        chain.step = Step::Idle;
        --reading;
    }
    /** Moves on from the page just loaded; returns how to confirm that. */
    ProgramMode turnPage(Chain &chain) const
    {
        chain.current = chain.current->sibling;
        if (chain.current) {
            return ProgramMode::Queue;
        }
        chain.current = chain.batch.first;
        return ++chain.round < wordLinePages && !chain.current->slc
                   ? ProgramMode::Latch
                   : ProgramMode::Go;
    }
    /** Returns when the die will be ready. */
    Time programTrusted(Chain &chain, Time now);

    /** Only while it has no transactions. */
    void visit(Archive &archive) { archive(retryLevel); }

    /** The channel's, for its list of dies that may have work to start. */
    Sequencer *nextStirred = nullptr;
    bool stirred = false;

  private:
    using Step = Chain::Step;

    Chain &reader(uint32_t plane) const { return (&writer)[1 + plane]; }
    static Chain *begin(Chain &chain, const Batch &batch, Step step);
    Need rest(Chain &chain);
    Chain *startRead(DieQueue::List &list, Time now);
    Chain *startReadAlone(DieQueue::List &list, Time now);
    Chain *workAroundWrite(Time now);
    bool clashes(const Transaction &read) const;
    bool takeCacheRead(Chain &chain, Time now);
    bool programFollows(const Chain &chain, Time now);
    Need afterUnload(Chain &chain, Time now);
    Need afterCheck(Chain &chain, Time now);
    void finish(Batch &batch, Time now);
    Need abandon(Chain &chain, Violation violation);

    /** Sends the reads from `first` until `end`. */
    Violation sendReads(const Transaction *first, const Transaction *end,
                        ReadMode last);
    void setRetryLevel(const Chain &chain);
    Need sense(Chain &chain);
    Need senseTrusted(Chain &chain);
    Need shift(Chain &chain);
    Need openUnload(Chain &chain);
    Need openLoad(Chain &chain);
    void moveData(Chain &chain, Direction direction, const Burst &burst,
                  Time now);
    void copyData(const Chain &chain, const Burst &burst);
    Need rewrite(Chain &chain);
    Need erase(Chain &chain);
    Need suspend(Chain &chain);
    Need resume(Chain &chain);
    Need await(Chain &chain, Step then, Time readyAt);
    Need await(Chain &chain, Step then);
    Need awaitResult(Chain &chain);
    void shortBusy();

    bool trusted;
    bool suspendsErases;
    bool suspendsPrograms;
    /** Whether the writer is at work, and how many of the readers are. */
    bool writing = false;
    uint8_t retryLevel = 0;
    uint16_t reading = 0;
    uint16_t readerCount;
    uint16_t wordLinePages;
    /** Reads that may still run in this suspension. */
    uint32_t parkedReads = 0;
    /** The readers follow it. */
    Chain &writer;
    Bus &bus;
    Die &die;
    const Context &context;
    DieQueue queue;
    /** Whose head follows the cache program in progress. */
    DieQueue::List *following = nullptr;
};

} // namespace gemflash
