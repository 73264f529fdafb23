#include "gemflash/channel/sequencer.hh"

namespace gemflash
{

using Kind = Transaction::Kind;

uint32_t
Sequencer::chainsFor(const DieSettings &die)
{
    return 1 + (die.independent_planes ? die.planes : 1);
}

Sequencer::Sequencer(const Context &shared, Chain *firstChain)
    : context(shared), bus(shared.bus), die(*firstChain->target.die),
      trusted(shared.trusted),
      queue(die, shared.policy, shared.settings.multi_plane, trusted),
      writer(*firstChain), readers(firstChain + 1),
      readerCount(chainsFor(die.settings()) - 1),
      wordLinePages(die.settings().wordLinePages()),
      suspendsErases(die.settings().suspend != "none"),
      suspendsPrograms(die.settings().suspend == "all")
{
    if (readerCount > 1) {
        for (uint32_t plane = 0; plane < readerCount; ++plane) {
            readers[plane].plane = plane;
        }
    }
}

Chain *
Sequencer::begin(Chain &chain, Step step)
{
    chain.step = step;
    chain.age = chain.batch.front()->age;
    chain.position = chain.moved = chain.round = chain.suspends = 0;
    chain.cached = false;
    return &chain;
}

bool
Sequencer::readersIdle() const
{
    return std::all_of(readers, readers + readerCount, [](const Chain &chain) {
        return chain.step == Step::Idle;
    });
}

Chain *
Sequencer::startWork(Time now)
{
    if (writer.step != Step::Idle) {
        return suspendsErases ? workAroundWrite(now) : nullptr;
    }
    if (readerCount == 1 && readers->step != Step::Idle) {
        return nullptr;
    }
    DieQueue::List *list = queue.next(now);
    if (!list) {
        return nullptr;
    }
    const Kind kind = list->front().kind;
    if (kind == Kind::Read) {
        return startRead(*list, now);
    }
    if (!readersIdle()) {
        return nullptr;
    }
    queue.takeBatch(*list, writer.batch, now);
    return begin(writer, kind == Kind::Program ? Step::Load
                         : kind == Kind::Erase ? Step::Erase
                                               : Step::Sense);
}

Chain *
Sequencer::startRead(DieQueue::List &list, Time now)
{
    const bool parked = writer.step == Step::Parked;
    if (readerCount == 1 && !parked) {
        queue.takeBatch(list, readers->batch, now);
        return begin(*readers, Step::Sense);
    }
    unsigned passed = 0;
    for (Transaction &read : list) {
        if (read.kind != Kind::Read || ++passed > DieQueue::Lookahead) {
            break;
        }
        Chain &reader = readers[read.at.plane % readerCount];
        if (reader.step == Step::Idle && !(parked && clashes(read))) {
            queue.takeOne(list, read, reader.batch, now);
            return begin(reader, Step::Sense);
        }
    }
    return nullptr;
}

/** Whether the read wants cells that the writer is changing. */
bool
Sequencer::clashes(const Transaction &read) const
{
    return std::any_of(
        writer.batch.begin(), writer.batch.end(), [&](const auto *write) {
            const uint32_t pages = write->slc ? 1 : wordLinePages;
            return write->at.plane == read.at.plane &&
                   write->at.block == read.at.block &&
                   (write->kind == Kind::Erase ||
                    read.at.page - write->at.page < pages);
        });
}

Chain *
Sequencer::workAroundWrite(Time now)
{
    DieQueue::List &reads = queue.of(Transaction::Priority::Read);
    if (writer.step == Step::Parked) {
        if (Chain *reader = parkedReads ? startRead(reads, now) : nullptr) {
            --parkedReads;
            return reader;
        }
        if (!readersIdle()) {
            return nullptr;
        }
        writer.step = Step::Resume;
        return &writer;
    }
    // A cache program has two operations in the die, and is left alone.
    if (writer.step != Step::Check || reads.empty() || writer.cached ||
        !writer.other.empty() || writer.awaited != status::Ready ||
        writer.suspends >= context.settings.max_suspends || parkedReads > 0 ||
        (writer.batch.front()->kind != Kind::Erase && !suspendsPrograms) ||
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
    if (!context.settings.cache_read || readerCount > 1 ||
        writer.step != Step::Idle || queue.partial(*chain.batch.front()) ||
        !queue.legal(*chain.batch.front())) {
        return false;
    }
    DieQueue::List *list = queue.next(now);
    if (!list || list->front().kind != Kind::Read ||
        list->front().retry != retryLevel || queue.partial(list->front()) ||
        !queue.legal(list->front())) {
        return false;
    }
    queue.takeBatch(*list, chain.other, now);
    return true;
}

bool
Sequencer::programFollows(const Chain &chain, Time now)
{
    following = context.settings.cache_program ? queue.next(now) : nullptr;
    return following && following->front().kind == Kind::Program &&
           queue.legal(*chain.batch.front());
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
    Transaction &read = *chain.batch[chain.position];
    read.finished = now;
    context.finished.push_back(&read);
    chain.moved = 0;
    if (++chain.position < chain.batch.size()) {
        return {Need::Kind::Bus};
    }
    chain.batch.clear();
    if (chain.other.empty()) {
        chain.step = Step::Idle;
        return {};
    }
    chain.batch.swap(chain.other);
    chain.position = 0;
    chain.age = chain.batch.front()->age;
    takeCacheRead(chain, now);
    chain.step = Step::Shift;
    return {Need::Kind::Bus};
}

Need
Sequencer::afterCheck(Chain &chain, Time now)
{
    // The status byte tells a suspension from an end.
    if (die.suspended()) {
        chain.step = Step::Parked;
        return {};
    }
    parkedReads = 0;
    chain.awaited = status::Ready;
    finish(chain.other, now);
    if (!chain.cached) {
        finish(chain.batch, now);
        chain.step = Step::Idle;
        return {};
    }
    if (!queue.legal(following->front())) {
        chain.cached = false;
        chain.awaited = status::ArrayReady;
        return {Need::Kind::Ready, std::max(now, die.arrayReadyAt())};
    }
    chain.other.swap(chain.batch);
    queue.takeBatch(*following, chain.batch, now);
    begin(chain, Step::Load);
    return {Need::Kind::Bus};
}

void
Sequencer::finish(Batch &batch, Time now)
{
    for (Transaction *transaction : batch) {
        transaction->finished = now;
        context.finished.push_back(transaction);
    }
    batch.clear();
}

/** The die refused a command. Only a transaction that runs alone can be. */
Need
Sequencer::abandon(Chain &chain, Violation violation)
{
    GEMFLASH_CHECK(chain.batch.size() == 1 && chain.other.empty());
    chain.batch.front()->violation = violation;
    chain.cached = false;
    finish(chain.batch, bus.cursor());
    chain.step = Step::Idle;
    return {};
}

} // namespace gemflash
