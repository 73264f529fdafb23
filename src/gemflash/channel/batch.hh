#pragma once

#include "gemflash/channel/transaction.hh"

namespace gemflash
{

/**
 * Transactions on different planes that share one command, linked by their
 * `sibling`. The times that they share are summed here, and added to each one
 * as it finishes.
 */
struct Batch
{
    struct Iterator
    {
        Transaction &operator*() const { return *at; }
        void operator++() { at = at->sibling; }
        bool operator!=(Iterator other) const { return at != other.at; }

        Transaction *at;
    };

    Iterator begin() const { return {first}; }
    static Iterator end() { return {nullptr}; }
    bool empty() const { return !first; }
    bool several() const { return first->sibling; }

    /** Removes the first transaction, and fills in its times. */
    Transaction &finishFirst(Time now)
    {
        Transaction &done = *first;
        first = done.sibling;
        done.finished = now;
        done.arrayTime = arrayTime;
        done.busTime += busTime;
        return done;
    }

    Transaction *first = nullptr;
    Time busTime = 0;
    Time arrayTime = 0;
};

} // namespace gemflash
