#pragma once

#include "gemflash/channel/transaction.hh"

namespace gemflash
{

/** Transactions in order of arrival, linked by their `sibling`. */
class TransactionList
{
  public:
    bool empty() const { return !first; }
    Transaction &front() const { return *first; }

    void pushBack(Transaction &one)
    {
        one.sibling = nullptr;
        *(first ? &last->sibling : &first) = &one;
        last = &one;
    }

    /** Takes what follows `before`, or the front if that is null. */
    Transaction &takeAfter(Transaction *before)
    {
        Transaction *&link = before ? before->sibling : first;
        Transaction &one = *link;
        link = one.sibling;
        if (before && last == &one) {
            last = before;
        }
        one.sibling = nullptr;
        return one;
    }

    void clear() { first = nullptr; }

  private:
    Transaction *first = nullptr;
    /** Means nothing while it is empty. */
    Transaction *last = nullptr;
};

} // namespace gemflash
