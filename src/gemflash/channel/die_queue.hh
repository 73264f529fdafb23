#pragma once

#include <boost/intrusive/list.hpp>

#include "gemflash/channel/chain.hh"
#include "gemflash/channel/scheduling_policy.hh"

namespace gemflash
{

/** The transactions that wait for one die, and which may share a command. */
class DieQueue
{
  public:
    using List =
        boost::intrusive::list<Transaction,
                               boost::intrusive::constant_time_size<false>>;

    /** How far down a queue a read is looked for. */
    static constexpr unsigned Lookahead = 16;

    DieQueue(Die &served, const SchedulingPolicy &order, bool joinPlanes,
             bool allLegal);

    bool empty() const { return waiting == 0; }

    void add(Transaction &transaction)
    {
        of(transaction.priority).push_back(transaction);
        ++waiting;
    }

    List &of(Transaction::Priority priority)
    {
        return lists[size_t(priority)];
    }
    /** The queue whose head should run next, or null. */
    List *next(Time now);
    /** Moves the head of `list` to `batch`, with all that can join it. */
    void takeBatch(List &list, Batch &batch, Time now);
    void takeOne(List &list, Transaction &one, Batch &batch, Time now);

    /** Whether the die will accept it. If not, it runs alone to be refused. */
    bool legal(const Transaction &transaction) const
    {
        return trusted || keepsRules(transaction);
    }
    /** Whether it is served by the die's fast partial read. */
    bool partial(const Transaction &read) const
    {
        return readsPartially && read.kind == Transaction::Kind::Read &&
               !read.slc && read.bytes <= PartialReadBytes;
    }

  private:
    bool keepsRules(const Transaction &transaction) const;
    bool joins(const Transaction &transaction, const Batch &batch) const;

    Die &die;
    const SchedulingPolicy &policy;
    bool multiPlane;
    bool trusted;
    bool readsPartially;
    uint32_t waiting = 0;
    std::array<List, 3> lists;
};

} // namespace gemflash
