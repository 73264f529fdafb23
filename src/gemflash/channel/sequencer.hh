#pragma once

#include "gemflash/channel/die_queue.hh"

namespace gemflash
{

/**
 * Turns one die's transactions into chains of ONFI commands. Which operation
 * comes next is in sequencer.cc; its bus cycles are in commands.cc.
 */
class Sequencer
{
  public:
    /** What the sequencers of one channel share. */
    struct Context
    {
        const ChannelSettings &settings;
        const SchedulingPolicy &policy;
        Bus &bus;
        ChannelStats &stats;
        /** Transactions that are done but not yet reported. */
        std::vector<Transaction *> &finished;
        /**
         * The dies are given whole reads and programs, unchecked and without
         * data. The bus sees no difference.
         */
        bool trusted;
    };

    /** One chain for writes, and one for each plane that reads alone. */
    static uint32_t chainsFor(const DieSettings &die);

    Sequencer(const Context &shared, Chain *firstChain);

    void enqueue(Transaction &transaction) { queue.add(transaction); }
    /** If not, startWork() would find nothing. */
    bool mayStart() const
    {
        return writer.step != Step::Idle
                   ? suspendsErases
                   : !queue.empty() &&
                         (readerCount > 1 || readers->step == Step::Idle);
    }
    /** A chain that now needs the bus, or null. Ask until it is null. */
    Chain *startWork(Time now);

    /** The chain has the bus. */
    Need issue(Chain &chain);
    /** Its burst moved `bytes`, starting at `start`, and ended or paused. */
    Need burstEnded(Chain &chain, uint32_t bytes, Time start, Time now);
    /** Its die was seen to be ready. */
    Need ready(Chain &chain, Time now);

    /** Only while it has no transactions. */
    void visit(Archive &archive) { archive(retryLevel); }

  private:
    using Step = Chain::Step;

    Chain *begin(Chain &chain, Step step);
    Chain *startRead(DieQueue::List &list, Time now);
    Chain *workAroundWrite(Time now);
    bool clashes(const Transaction &read) const;
    bool readersIdle() const;
    bool takeCacheRead(Chain &chain, Time now);
    bool programFollows(const Chain &chain, Time now);
    Need afterUnload(Chain &chain, Time now);
    Need afterCheck(Chain &chain, Time now);
    void finish(Batch &batch, Time now);
    Need abandon(Chain &chain, Violation violation);

    Violation sendReads(const Batch &batch, size_t from, size_t to,
                        ReadMode last);
    void setRetryLevel(const Chain &chain);
    Need sense(Chain &chain);
    Need senseTrusted(Chain &chain, bool partial);
    Need shift(Chain &chain);
    Need openUnload(Chain &chain);
    Need openLoad(Chain &chain);
    void moveData(const Chain &chain, uint32_t bytes, Time start);
    Need confirmLoad(Chain &chain, Time now);
    Need rewrite(Chain &chain);
    Need erase(Chain &chain);
    Need suspend(Chain &chain);
    Need resume(Chain &chain);
    Need await(Chain &chain, Step then);
    Need awaitResult(Chain &chain);
    void shortBusy();

    Context context;
    Bus &bus;
    Die &die;
    bool trusted;
    DieQueue queue;
    Chain &writer;
    Chain *readers;
    uint32_t readerCount;
    uint32_t wordLinePages;
    bool suspendsErases;
    bool suspendsPrograms;
    uint8_t retryLevel = 0;
    /** Reads that may still run in this suspension. */
    uint32_t parkedReads = 0;
    /** Whose head follows the cache program in progress. */
    DieQueue::List *following = nullptr;
};

} // namespace gemflash
