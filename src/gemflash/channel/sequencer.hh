#pragma once

#include "gemflash/channel/command_issuer.hh"
#include "gemflash/channel/die_queue.hh"

namespace gemflash
{

/**
 * Decides what one die does next. It takes batches from the die's queue, gives
 * each to a chain, and moves the chain from step to step, including suspends
 * and cache operations. Its CommandIssuer carries out each step.
 */
class alignas(CacheLine) Sequencer
{
  public:
    /** What the sequencers of one channel share. */
    struct Context
    {
        const ChannelSettings &settings;
        const Chosen<SchedulingPolicy> &policy;
        Bus &bus;
        /** Transactions that are done but not yet reported. */
        TransactionList &finished;
    };

    /** One chain for writes, and one for each read that can run at once. */
    static uint32_t chainsFor(const DieSettings &die);

    /** `firstChain` starts an array of chainsFor() chains, all on one die. */
    Sequencer(const Context &shared, Chain *firstChain, bool trusted);

    Die &die() const { return *writer.target.die; }
    void enqueue(Transaction &transaction) { queue.add(transaction); }
    /** False if startWork() is sure to find nothing. */
    bool mayStart() const
    {
        return writing ? suspendsErases
                       : !queue.empty() && reading < readerCount;
    }
    /** Returns a chain that now needs the bus, or null. */
    Chain *startWork(Time now);
    /** After startWork() gave a chain: whether it might give another. */
    bool mayStartMore() const { return readerCount > 1 && mayStart(); }

    /** The chain has the bus, for a step that moves no data. */
    Need command(Chain &chain);
    /** The chain has the bus, to start or resume a burst. */
    Need openBurst(Chain &chain);
    void burstPaused(Chain &chain, const Burst &burst, Time now);
    /** Its burst, out of the die or into it, has ended. */
    Need unloaded(Chain &chain, const Burst &burst, Time now);
    Need loaded(Chain &chain, const Burst &burst, Time now);
    /** Its die was seen to be ready. */
    Need ready(Chain &chain, Time now);

    /** Ends the read whose data has left, and lines up the chain's next. */
    void finishRead(Chain &chain, Time now)
    {
        Transaction &done = chain.batch.finishFirst(now);
        context.finished.pushBack(done);
        if (sharesSenses && !queue.empty()) {
            shareSense(chain, done, now);
        }
        chain.current = chain.batch.first;
    }

    // The express path does without those, and needs these.
    CommandIssuer &issuer() { return _issuer; }
    bool suspends() const { return suspendsErases; }
    bool partial(const Transaction &read) const { return queue.partial(read); }
    /** Whether the chain's command is a read at the die's retry level. */
    bool readsPlainly(const Chain &chain) const
    {
        return &chain != &writer && _issuer.hasRetryLevel(*chain.current);
    }
    void freeReader(Chain &chain)
    {
        chain.step = Step::Idle;
        --reading;
    }

    /** Only while it has no transactions. */
    void visit(Archive &archive) { archive(_issuer); }

    /** Its place in Traffic's list of the dies that may have work to start. */
    Sequencer *nextToStart = nullptr;
    bool listedToStart = false;

  private:
    using Step = Chain::Step;

    Chain &reader(uint32_t plane) const { return (&writer)[1 + plane]; }

    Chain *begin(Chain &chain, const Batch &batch, Step step) const;
    Chain *startRead(DieQueue::List &list, Time now);
    Chain *startSingleRead(DieQueue::List &list, Time now);
    Chain *startDuringWrite(Time now);
    bool maySuspendFor(const Transaction &read) const;
    bool clashesWithWrite(const Transaction &read) const;
    void shareSense(Chain &chain, const Transaction &done, Time now);
    bool takeCacheRead(Chain &chain, Time now);
    bool programFollows(const Chain &chain, Time now);

    Need issue(Chain &chain);
    Need afterCheck(Chain &chain, Time now);
    void finish(Batch &batch, Time now);
    Need freeChain(Chain &chain);
    Need abandon(Chain &chain);

    // What every operation uses fills the first two cache lines.
    bool suspendsErases;
    bool suspendsPrograms;
    bool sharesSenses;
    bool readsFirst;
    /** Whether the writer is at work, and how many of the readers are. */
    bool writing = false;
    uint16_t reading = 0;
    uint16_t readerCount;
    /** The chain for programs, erases and copybacks. The readers follow it. */
    Chain &writer;
    const Context &context;
    CommandIssuer _issuer;
    DieQueue queue;

    /** How many more reads may run before the suspended write resumes. */
    uint32_t readsBeforeResume = 0;
    /** The queue whose head is to follow the cache program in progress. */
    DieQueue::List *following = nullptr;
};

} // namespace gemflash
