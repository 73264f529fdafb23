#pragma once

#include <boost/intrusive/parent_from_member.hpp>

#include "gemflash/channel/chain.hh"

namespace gemflash
{

/**
 * Chains sorted by the key of one of their links. Equal keys are in the order
 * of the chains in memory, which is that of their dies.
 */
template <ChainLink Chain::*Link> class ChainList
{
  public:
    ChainList() = default;
    ChainList(const ChainList &) = delete;
    ChainList &operator=(const ChainList &) = delete;

    bool empty() const { return least == Never; }
    /** Never, if it is empty. */
    uint64_t firstKey() const { return least; }
    Chain &first() const { return chainOf(head.after); }

    void add(Chain &chain)
    {
        ChainLink &link = chain.*Link;
        // Most chains belong near the end, but one that has just had the bus
        // for a page of its batch is usually still the oldest.
        if (link.key < least) {
            least = link.key;
            insert(link, &head, head.after);
            return;
        }
        ChainLink *after = &tail;
        ChainLink *before = tail.before;
        while (before->key >= link.key && before != &head &&
               (before->key > link.key || before > &link)) {
            after = before;
            before = before->before;
        }
        insert(link, before, after);
    }

    void remove(const Chain &chain)
    {
        const ChainLink &link = chain.*Link;
        link.before->after = link.after;
        link.after->before = link.before;
        least = head.after->key;
    }

    Chain &takeFirst()
    {
        Chain &chain = first();
        head.after = head.after->after;
        head.after->before = &head;
        least = head.after->key;
        return chain;
    }

    /** The first that is not on `die`, or null. */
    Chain *firstNotOn(uint32_t die) const
    {
        for (ChainLink *link = head.after; link != &tail; link = link->after) {
            if (chainOf(link).die != die) {
                return &chainOf(link);
            }
        }
        return nullptr;
    }

  private:
    static void insert(ChainLink &link, ChainLink *before, ChainLink *after)
    {
        link.before = before;
        link.after = after;
        before->after = after->before = &link;
    }

    static Chain &chainOf(ChainLink *link)
    {
        return *boost::intrusive::get_parent_from_member(link, Link);
    }

    /** A copy of the first key, which spares a load from that chain. */
    uint64_t least = Never;
    ChainLink head{nullptr, &tail, 0};
    ChainLink tail{&head, nullptr, Never};
};

} // namespace gemflash
