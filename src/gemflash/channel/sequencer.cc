#include "gemflash/channel/sequencer.hh"

#include <utility>

namespace gemflash
{

using Kind = Transaction::Kind;

uint32_t
Sequencer::chainsFor(const DieSettings &die)
{
    return 1 + (die.independent_planes ? die.planes : 1);
}

Sequencer::Sequencer(const Context &shared, Chain *firstChain, bool allLegal)
    : trusted(allLegal), writer(*firstChain), bus(shared.bus),
      die(*firstChain->target.die), context(shared),
      queue(die, shared.policy, shared.settings.multi_plane, trusted)
{
    const DieSettings &settings = die.settings();
    suspendsErases = settings.suspend != "none";
    suspendsPrograms = settings.suspend == "all";
    readerCount = chainsFor(settings) - 1;
    wordLinePages = settings.wordLinePages();
    writer.sequencer = this;
    for (uint32_t plane = 0; plane < readerCount; ++plane) {
        reader(plane).sequencer = this;
        reader(plane).plane = readerCount > 1 ? plane : NoIndex;
    }
}

Chain *
Sequencer::begin(Chain &chain, const Batch &batch, Step step)
{
    chain.batch = batch;
    chain.current = batch.first;
    chain.turn.key = batch.first->age;
    chain.moved = chain.round = 0;
    chain.step = step;
    chain.cached = false;
    return &chain;
}

Need
Sequencer::rest(Chain &chain)
{
    if (&chain == &writer) {
        chain.step = Step::Idle;
        writing = false;
    } else {
        restReader(chain);
    }
    return {};
}

Chain *
Sequencer::startWork(Time now)
{
    if (writing) {
        return workAroundWrite(now);
    }
    // A die that was stirred to suspend a write may have ended it since.
    if (suspendsErases && !mayStart()) {
        return nullptr;
    }
    DieQueue::List &list = *queue.next(now);
    const Kind kind = list.front().kind;
    if (kind == Kind::Read) {
        return startRead(list, now);
    }
    if (reading > 0) {
        return nullptr;
    }
    writing = true;
    if (suspendsErases) {
        writer.suspends = 0;
    }
    return begin(writer, queue.takeBatch(list, now),
                 kind == Kind::Program ? Step::Load
                 : kind == Kind::Erase ? Step::Erase
                                       : Step::Sense);
}

Chain *
Sequencer::startRead(DieQueue::List &list, Time now)
{
    if (readerCount > 1) {
        return startReadAlone(list, now);
    }
    ++reading;
    return begin(reader(0), queue.takeBatch(list, now), Step::Sense);
}

/** On a plane that reads on its own, or while the writer is parked. */
Chain *
Sequencer::startReadAlone(DieQueue::List &list, Time now)
{
    unsigned passed = 0;
    Transaction *before = nullptr;
    for (Transaction *next = list.empty() ? nullptr : &list.front(); next;
         next = next->sibling) {
        const Transaction &read = *next;
        if (read.kind != Kind::Read || ++passed > DieQueue::Lookahead) {
            break;
        }
        Chain &own =
            reader(read.at.plane < readerCount ? read.at.plane
                                               : read.at.plane % readerCount);
        if (own.step == Step::Idle && !(writing && clashes(read))) {
            ++reading;
            return begin(own, queue.takeOne(list, before, now), Step::Sense);
        }
        before = next;
    }
    return nullptr;
}

/** Whether the read wants cells that the writer is changing. */
bool
Sequencer::clashes(const Transaction &read) const
{
    for (const Transaction &write : writer.batch) {
        const uint32_t pages = write.slc ? 1 : wordLinePages;
        if (write.at.plane == read.at.plane &&
            write.at.block == read.at.block &&
            (write.kind == Kind::Erase ||
             read.at.page - write.at.page < pages)) {
            return true;
        }
    }
    return false;
}

Chain *
Sequencer::workAroundWrite(Time now)
{
    DieQueue::List &reads = queue.of(Transaction::Priority::Read);
    if (writer.step == Step::Parked) {
        if (Chain *own = parkedReads ? startReadAlone(reads, now) : nullptr) {
            --parkedReads;
            return own;
        }
        if (reading > 0) {
            return nullptr;
        }
        writer.step = Step::Resume;
        return &writer;
    }
    // A cache program has two operations in the die, and is left alone.
    if (writer.step != Step::Check || reads.empty() || writer.cached ||
        !writer.other.empty() || writer.awaited != status::Ready ||
        writer.suspends >= context.settings.max_suspends || parkedReads > 0 ||
        (writer.batch.first->kind != Kind::Erase && !suspendsPrograms) ||
        clashes(reads.front())) {
        return nullptr;
    }
    ++writer.suspends;
    parkedReads = context.settings.reads_per_suspend;
    writer.step = Step::Suspend;
    return &writer;
}

bool
Sequencer::takeCacheRead(Chain &chain, Time now)
{
    if (!context.settings.cache_read || readerCount > 1 || writing ||
        queue.partial(*chain.batch.first) ||
        !queue.legal(*chain.batch.first)) {
        return false;
    }
    DieQueue::List *list = queue.next(now);
    if (!list || list->front().kind != Kind::Read ||
        list->front().retry != retryLevel || queue.partial(list->front()) ||
        !queue.legal(list->front())) {
        return false;
    }
    chain.other = queue.takeBatch(*list, now);
    return true;
}

bool
Sequencer::programFollows(const Chain &chain, Time now)
{
    following = context.settings.cache_program ? queue.next(now) : nullptr;
    return following && following->front().kind == Kind::Program &&
           queue.legal(*chain.batch.first);
}

Need
Sequencer::ready(Chain &chain, Time now)
{
    if (chain.step == Step::Check || chain.step == Step::Suspend) {
        return afterCheck(chain, now);
    }
    if (!trusted && chain.step == Step::Unload && !chain.cached &&
        takeCacheRead(chain, now)) {
        chain.step = Step::Shift;
    }
    return {Need::Kind::Bus};
}

Need
Sequencer::afterUnload(Chain &chain, Time now)
{
    context.finished.pushBack(chain.batch.finishFirst(now));
    chain.current = chain.batch.first;
    chain.moved = 0;
    if (!chain.batch.empty()) {
        return {Need::Kind::Bus};
    }
    if (trusted || chain.other.empty()) {
        return rest(chain);
    }
    begin(chain, std::exchange(chain.other, {}), Step::Shift);
    takeCacheRead(chain, now);
    return {Need::Kind::Bus};
}

Need
Sequencer::afterCheck(Chain &chain, Time now)
{
    // The status byte tells a suspension from an end.
    if (suspendsErases && die.suspended()) {
        chain.step = Step::Parked;
        return {};
    }
    parkedReads = 0;
    if (!trusted) {
        chain.awaited = status::Ready;
        finish(chain.other, now);
    }
    if (!chain.cached) {
        finish(chain.batch, now);
        return rest(chain);
    }
    if (!queue.legal(following->front())) {
        chain.cached = false;
        chain.awaited = status::ArrayReady;
        return {Need::Kind::Ready, std::max(now, die.arrayReadyAt())};
    }
    chain.other = chain.batch;
    chain.suspends = 0;
    begin(chain, queue.takeBatch(*following, now), Step::Load);
    return {Need::Kind::Bus};
}

void
Sequencer::finish(Batch &batch, Time now)
{
    while (!batch.empty()) {
        context.finished.pushBack(batch.finishFirst(now));
    }
}

/** The die refused a command. Only a transaction that runs alone can be. */
Need
Sequencer::abandon(Chain &chain, Violation violation)
{
    GEMFLASH_CHECK(!chain.batch.several() && chain.other.empty());
    chain.batch.first->violation = violation;
    chain.cached = false;
    finish(chain.batch, bus.cursor());
    return rest(chain);
}

} // namespace gemflash
