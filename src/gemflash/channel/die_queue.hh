#pragma once

#include "gemflash/channel/chain.hh"
#include "gemflash/channel/scheduling_policy.hh"
#include "gemflash/channel/transaction_list.hh"

namespace gemflash
{

/**
 * The transactions that wait for one die, in a list for each priority. It
 * picks the next to run, and joins those that can share a multi-plane command.
 */
class DieQueue
{
  public:
    using List = TransactionList;

    /** How many reads are passed over in search of one that can run. */
    static constexpr unsigned Lookahead = 16;

    DieQueue(Die &served, const Chosen<SchedulingPolicy> &order,
             bool joinPlanes, bool trustedUser);

    bool empty() const { return waiting == 0; }

    void add(Transaction &transaction)
    {
        of(transaction.priority).pushBack(transaction);
        ++waiting;
    }

    List &of(Transaction::Priority priority)
    {
        return lists[size_t(priority)];
    }
    /** The queue whose head should run next, or null. */
    List *next(Time now);
    /** Takes the head of `list`, with all that can join it. */
    Batch takeBatch(List &list, Time now);
    /** Takes what follows `before`, or the head if that is null. */
    Batch takeOne(List &list, Transaction *before, Time now);

    /** Takes a waiting read of the page that `sensed` has brought, or null. */
    Transaction *takeSamePage(const Transaction &sensed, Time now);

    /** Whether the die will accept it. If not, it must run in no batch. */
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
    void joinOtherPlanes(List &list, Transaction &first, Time now);

    uint32_t waiting = 0;
    /** The most transactions that may share a command. */
    uint8_t widest;
    bool trusted;
    bool readsPartially;
    std::array<List, 3> lists;
    const Chosen<SchedulingPolicy> &policy;
    Die &die;
};

} // namespace gemflash
