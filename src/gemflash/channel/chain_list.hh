#pragma once

#include <boost/intrusive/parent_from_member.hpp>

#include "gemflash/channel/chain.hh"

namespace gemflash
{

/** Chains in order of one of their links' keys, and then of address. */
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

    /** Looks for its place from the end, where it mostly is. */
    void add(Chain &chain)
    {
        ChainLink &link = chain.*Link;
        ChainLink *after = &tail;
        ChainLink *before = tail.before;
        while (before->key >= link.key && before != &head &&
               (before->key > link.key || before > &link)) {
            after = before;
            before = before->before;
        }
        insert(link, before, after);
    }

    /** The same from the front, for a key that no other has. */
    void addEarly(Chain &chain)
    {
        ChainLink &link = chain.*Link;
        ChainLink *before = &head;
        for (uint64_t key = least; key < link.key; key = before->after->key) {
            before = before->after;
        }
        insert(link, before, before->after);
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
    Chain *firstOff(uint32_t die) const
    {
        for (ChainLink *link = head.after; link != &tail; link = link->after) {
            if (chainOf(link).die != die) {
                return &chainOf(link);
            }
        }
        return nullptr;
    }

  private:
    void insert(ChainLink &link, ChainLink *before, ChainLink *after)
    {
        link.before = before;
        link.after = after;
        before->after = after->before = &link;
        least = std::min(least, link.key);
    }

    static Chain &chainOf(ChainLink *link)
    {
        return *boost::intrusive::get_parent_from_member(link, Link);
    }

    uint64_t least = Never;
    ChainLink head{nullptr, &tail, 0};
    ChainLink tail{&head, nullptr, Never};
};

} // namespace gemflash
