#pragma once

#include "gemflash/channel/transaction.hh"

namespace gemflash
{

/** Transactions in order of arrival, linked by their `sibling`. */
class TransactionList
{
  public:
    TransactionList() = default;
    TransactionList(TransactionList &&other) noexcept
        : first(other.first), end(first ? other.end : &first)
    {}

    bool empty() const { return !first; }
    Transaction &front() const { return *first; }

    void pushBack(Transaction &one)
    {
        one.sibling = nullptr;
        *end = &one;
        end = &one.sibling;
    }

    /** Takes what follows `before`, or the front if that is null. */
    Transaction &takeAfter(Transaction *before)
    {
        Transaction *&link = before ? before->sibling : first;
        Transaction &one = *link;
        link = one.sibling;
        end = link ? end : &link;
        one.sibling = nullptr;
        return one;
    }

    void clear()
    {
        first = nullptr;
        end = &first;
    }

  private:
    Transaction *first = nullptr;
    Transaction **end = &first;
};

} // namespace gemflash
