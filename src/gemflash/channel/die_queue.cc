#include "gemflash/channel/die_queue.hh"

namespace gemflash
{

using Kind = Transaction::Kind;
using Priority = Transaction::Priority;

DieQueue::DieQueue(Die &served, const SchedulingPolicy &order, bool joinPlanes,
                   bool allLegal)
    : die(served), policy(order), multiPlane(joinPlanes), trusted(allLegal),
      readsPartially(die.settings().readsPartially() &&
                     die.settings().page_size > PartialReadBytes)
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
    return !reads.empty() &&
                   policy.readGoesFirst(reads.front(), ordered.front(), now)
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

bool
DieQueue::joins(const Transaction &transaction, const Batch &batch) const
{
    const Transaction &first = *batch.front();
    return transaction.at.page == first.at.page &&
           transaction.kind == first.kind && transaction.slc == first.slc &&
           transaction.retry == first.retry &&
           std::none_of(batch.begin(), batch.end(),
                        [&](const Transaction *member) {
                            return member->at.plane == transaction.at.plane;
                        }) &&
           !partial(transaction) && legal(transaction);
}

void
DieQueue::takeOne(List &list, Transaction &one, Batch &batch, Time now)
{
    list.erase(List::s_iterator_to(one));
    --waiting;
    one.started = now;
    batch.push_back(&one);
}

void
DieQueue::takeBatch(List &list, Batch &batch, Time now)
{
    Transaction &first = list.front();
    takeOne(list, first, batch, now);
    if (!multiPlane || list.empty() || partial(first) || !legal(first)) {
        return;
    }
    unsigned passed = 0;
    for (auto next = list.begin(); next != list.end() && passed < Lookahead;) {
        Transaction &candidate = *next++;
        if (joins(candidate, batch)) {
            takeOne(list, candidate, batch, now);
        } else if (first.kind == Kind::Read && candidate.kind == Kind::Read) {
            // Only reads may pass one another.
            ++passed;
        } else {
            return;
        }
    }
}

} // namespace gemflash
