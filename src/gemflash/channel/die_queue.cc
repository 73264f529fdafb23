#include "gemflash/channel/die_queue.hh"

#include <utility>

namespace gemflash
{

using Kind = Transaction::Kind;
using Priority = Transaction::Priority;

DieQueue::DieQueue(Die &served, const Chosen<SchedulingPolicy> &order,
                   bool joinPlanes, bool trustedUser)
    : widest(joinPlanes ? served.settings().planes : 1), trusted(trustedUser),
      readsPartially(served.settings().readsPartially() &&
                     served.settings().page_size > PartialReadBytes),
      policy(order), die(served)
{}

DieQueue::List *
DieQueue::next(Time now)
{
    if (!of(Priority::Urgent).empty()) {
        return &of(Priority::Urgent);
    }
    List &reads = of(Priority::Read);
    List &ordered = of(Priority::Ordered);
    if (ordered.empty()) {
        return reads.empty() ? nullptr : &reads;
    }
    return !reads.empty() && policy.ask<&SchedulingPolicy::readGoesFirst>(
                                 reads.front(), ordered.front(), now)
               ? &reads
               : &ordered;
}

bool
DieQueue::keepsRules(const Transaction &transaction) const
{
    const CellArray &cells = die.cells();
    if (!cells.holds(transaction.at) ||
        transaction.column >= die.settings().page_size ||
        uint64_t(transaction.column) + transaction.bytes >
            die.settings().page_size) {
        return false;
    }
    switch (transaction.kind) {
        case Kind::Read:
            return true;
        case Kind::Erase:
            return cells.checkErase(transaction.at) == Violation::None;
        case Kind::Copyback:
            if (die.settings().wordLinePages() > 1 ||
                !cells.holds(transaction.source) ||
                transaction.source.plane != transaction.at.plane) {
                return false;
            }
            break;
        case Kind::Program:
            break;
    }
    return cells.checkProgram(transaction.at, transaction.slc) ==
           Violation::None;
}

Batch
DieQueue::takeOne(List &list, Transaction *before, Time now)
{
    Transaction &one = list.takeAfter(before);
    --waiting;
    one.started = now;
    return {&one};
}

Batch
DieQueue::takeBatch(List &list, Time now)
{
    Transaction &first = list.front();
    const Batch batch = takeOne(list, nullptr, now);
    if (!list.empty() && widest > 1 && !partial(first) && legal(first)) {
        joinOtherPlanes(list, first, now);
    }
    return batch;
}

/** Links to `first` the waiting transactions that can share its command. */
void
DieQueue::joinOtherPlanes(List &list, Transaction &first, Time now)
{
    Transaction *last = &first;
    uint64_t planes = uint64_t(1) << first.at.plane;
    unsigned room = widest - 1;
    unsigned passed = 0;
    Transaction *before = nullptr;
    for (Transaction *next = &list.front(); next;) {
        Transaction &one = *std::exchange(next, next->sibling);
        if (one.at.page == first.at.page && one.kind == first.kind &&
            one.slc == first.slc && one.retry == first.retry &&
            !partial(one) && legal(one) && !(planes >> one.at.plane & 1)) {
            planes |= uint64_t(1) << one.at.plane;
            last = last->sibling = takeOne(list, before, now).first;
            if (--room == 0) {
                return;
            }
        } else if (first.kind != Kind::Read || one.kind != Kind::Read ||
                   ++passed == Lookahead) {
            // Only reads may pass one another.
            return;
        } else {
            before = &one;
        }
    }
}

Transaction *
DieQueue::takeSamePage(const Transaction &sensed, Time now)
{
    List &reads = of(Priority::Read);
    if (reads.empty() || partial(sensed)) {
        return nullptr;
    }
    unsigned passed = 0;
    Transaction *before = nullptr;
    for (Transaction *read = &reads.front(); read && passed++ < Lookahead;
         read = read->sibling) {
        if (read->at.page == sensed.at.page &&
            read->at.block == sensed.at.block &&
            read->at.plane == sensed.at.plane && read->retry == sensed.retry &&
            legal(*read)) {
            return takeOne(reads, before, now).first;
        }
        before = read;
    }
    return nullptr;
}

} // namespace gemflash
