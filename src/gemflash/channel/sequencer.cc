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

Sequencer::Sequencer(const Context &shared, Chain *firstChain, bool trusted)
    : writer(*firstChain), context(shared),
      _issuer(shared.bus, die(), trusted),
      queue(die(), shared.policy, shared.settings.multi_plane, trusted)
{
    const DieSettings &settings = die().settings();
    suspendsErases = settings.suspend != "none";
    suspendsPrograms = settings.suspend == "all";
    sharesSenses = shared.settings.share_senses;
    readsFirst = shared.settings.reads_first;
    readerCount = chainsFor(settings) - 1;
    writer.sequencer = this;
    for (uint32_t plane = 0; plane < readerCount; ++plane) {
        reader(plane).sequencer = this;
        reader(plane).plane = readerCount > 1 ? plane : NoIndex;
    }
}

Chain *
Sequencer::begin(Chain &chain, const Batch &batch, Step step) const
{
    chain.batch = batch;
    chain.current = batch.first;
    // A bounded lead, so that a bus full of reads starves no program.
    constexpr uint64_t ReadsLead = 1024;
    const bool yields =
        readsFirst && batch.first->priority != Transaction::Priority::Read;
    chain.turn.key = batch.first->age + (yields ? ReadsLead : 0);
    chain.moved = chain.round = chain.sharers = 0;
    chain.step = step;
    chain.cached = false;
    return &chain;
}

Chain *
Sequencer::startWork(Time now)
{
    if (writing) {
        return startDuringWrite(now);
    }
    // Since the die was listed, the write that it was to suspend may have
    // ended, or its one queued read have joined a sense.
    if (!mayStart()) {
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
        return startSingleRead(list, now);
    }
    ++reading;
    return begin(reader(0), queue.takeBatch(list, now), Step::Sense);
}

/**
 * Starts the first read whose chain is free, joined with no other. That is how
 * independent planes read, and how any die does while its write is suspended.
 */
Chain *
Sequencer::startSingleRead(DieQueue::List &list, Time now)
{
    unsigned passed = 0;
    Transaction *before = nullptr;
    for (Transaction *next = list.empty() ? nullptr : &list.front(); next;
         next = next->sibling) {
        const Transaction &read = *next;
        if (read.kind != Kind::Read || ++passed > DieQueue::Lookahead) {
            break;
        }
        // The comparison only spares the usual case a division.
        Chain &own =
            reader(read.at.plane < readerCount ? read.at.plane
                                               : read.at.plane % readerCount);
        if (own.step == Step::Idle && !(writing && clashesWithWrite(read))) {
            ++reading;
            return begin(own, queue.takeOne(list, before, now), Step::Sense);
        }
        before = next;
    }
    return nullptr;
}

/** Whether the read wants cells that the writer is changing. */
bool
Sequencer::clashesWithWrite(const Transaction &read) const
{
    for (const Transaction &write : writer.batch) {
        if (write.at.plane == read.at.plane &&
            write.at.block == read.at.block &&
            (write.kind == Kind::Erase ||
             read.at.page - write.at.page <
                 (write.slc ? 1 : die().settings().wordLinePages()))) {
            return true;
        }
    }
    return false;
}

bool
Sequencer::maySuspendFor(const Transaction &read) const
{
    // A cache program has two operations in the die, and is never suspended.
    const bool inCacheProgram = writer.cached || !writer.other.empty() ||
                                writer.awaited != status::Ready;
    return !inCacheProgram && readsBeforeResume == 0 &&
           writer.suspends < context.settings.max_suspends &&
           (writer.batch.first->kind == Kind::Erase || suspendsPrograms) &&
           !clashesWithWrite(read);
}

/** Suspends the write, starts a read within the suspension, or resumes. */
Chain *
Sequencer::startDuringWrite(Time now)
{
    DieQueue::List &reads = queue.of(Transaction::Priority::Read);
    if (writer.step == Step::Parked) {
        if (Chain *own = readsBeforeResume > 0 ? startSingleRead(reads, now)
                                               : nullptr) {
            --readsBeforeResume;
            return own;
        }
        if (reading > 0) {
            return nullptr;
        }
        writer.step = Step::Resume;
        return &writer;
    }
    if (writer.step != Step::Check || reads.empty() ||
        !maySuspendFor(reads.front())) {
        return nullptr;
    }
    ++writer.suspends;
    readsBeforeResume = context.settings.reads_per_suspend;
    writer.step = Step::Suspend;
    return &writer;
}

void
Sequencer::shareSense(Chain &chain, const Transaction &done, Time now)
{
    // The limit keeps a page that is read without end from holding its die.
    if (chain.sharers == DieQueue::Lookahead) {
        return;
    }
    if (Transaction *read = queue.takeSamePage(done, now)) {
        ++chain.sharers;
        ++context.bus.stats.sharedSenses;
        read->sibling = std::exchange(chain.batch.first, read);
    }
}

/** Takes the next batch as `chain.other`, if a cache read can sense it. */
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
        !_issuer.hasRetryLevel(list->front()) ||
        queue.partial(list->front()) || !queue.legal(list->front())) {
        return false;
    }
    chain.other = queue.takeBatch(*list, now);
    return true;
}

/** Whether to confirm the chain as a cache program. Sets `following`. */
bool
Sequencer::programFollows(const Chain &chain, Time now)
{
    following = context.settings.cache_program ? queue.next(now) : nullptr;
    return following && following->front().kind == Kind::Program &&
           queue.legal(*chain.batch.first);
}

inline Need
Sequencer::issue(Chain &chain)
{
    switch (chain.step) {
        case Step::Sense:
            return _issuer.sense(chain, queue.partial(*chain.batch.first));
        case Step::Shift:
            return _issuer.shift(chain);
        case Step::Rewrite:
            return _issuer.rewrite(chain);
        case Step::Erase:
            return _issuer.erase(chain);
        case Step::Suspend:
            return _issuer.suspend(chain);
        default:
            GEMFLASH_CHECK(chain.step == Step::Resume);
            readsBeforeResume = 0;
            return _issuer.resume(chain);
    }
}

Need
Sequencer::command(Chain &chain)
{
    const Bus &bus = context.bus;
    const Time start = bus.cursor();
    const Need need = issue(chain);
    if (need.kind == Need::Kind::Abandon) {
        return abandon(chain);
    }
    chain.batch.busTime += bus.cursor() - start;
    return need;
}

Need
Sequencer::openBurst(Chain &chain)
{
    const Bus &bus = context.bus;
    const Time start = bus.cursor();
    const bool out = chain.step == Step::Unload;
    const Need need =
        out ? _issuer.openUnload(chain) : _issuer.openLoad(chain);
    if (need.kind == Need::Kind::Abandon) {
        return abandon(chain);
    }
    // A read ends with its own page, but a program waits for its whole batch.
    (out ? chain.current->busTime : chain.batch.busTime) +=
        bus.cursor() - start;
    return need;
}

void
Sequencer::burstPaused(Chain &chain, const Burst &burst, Time now)
{
    _issuer.moveData(chain, chain.direction(), burst, now);
    chain.moved += burst.bytes;
}

Need
Sequencer::unloaded(Chain &chain, const Burst &burst, Time now)
{
    _issuer.moveData(chain, Direction::Out, burst, now);
    finishRead(chain, now);
    chain.moved = 0;
    if (!chain.batch.empty()) {
        return {Need::Kind::Bus};
    }
    if (_issuer.trusted() || chain.other.empty()) {
        return freeChain(chain);
    }
    begin(chain, std::exchange(chain.other, {}), Step::Shift);
    takeCacheRead(chain, now);
    return {Need::Kind::Bus};
}

Need
Sequencer::loaded(Chain &chain, const Burst &burst, Time now)
{
    _issuer.moveData(chain, Direction::In, burst, now);
    chain.moved = 0;
    ProgramMode mode = _issuer.turnPage(chain);
    if (mode == ProgramMode::Go && !_issuer.trusted() &&
        programFollows(chain, now)) {
        chain.cached = true;
        mode = ProgramMode::Cache;
    }
    const Need need = _issuer.confirmLoad(chain, mode, now);
    return need.kind == Need::Kind::Abandon ? abandon(chain) : need;
}

Need
Sequencer::ready(Chain &chain, Time now)
{
    if (chain.step == Step::Check || chain.step == Step::Suspend) {
        return afterCheck(chain, now);
    }
    if (!_issuer.trusted() && chain.step == Step::Unload && !chain.cached &&
        takeCacheRead(chain, now)) {
        chain.step = Step::Shift;
    }
    return {Need::Kind::Bus};
}

/** The writer's die is ready: suspended, done, or free for the next load. */
Need
Sequencer::afterCheck(Chain &chain, Time now)
{
    if (suspendsErases) {
        // A real controller reads this in the status byte.
        if (die().array().suspended()) {
            chain.step = Step::Parked;
            return {};
        }
        readsBeforeResume = 0;
    }
    if (!_issuer.trusted()) {
        // The cache program before this one, if any, has ended.
        chain.awaited = status::Ready;
        finish(chain.other, now);
    }
    if (!chain.cached) {
        finish(chain.batch, now);
        return freeChain(chain);
    }
    if (!queue.legal(following->front())) {
        // The next program will be refused, so let this one end by itself.
        chain.cached = false;
        chain.awaited = status::ArrayReady;
        return {Need::Kind::Ready,
                std::max(now, die().array().arrayReadyAt())};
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

Need
Sequencer::freeChain(Chain &chain)
{
    if (&chain == &writer) {
        chain.step = Step::Idle;
        writing = false;
    } else {
        freeReader(chain);
    }
    return {};
}

/** Ends a refused transaction. DieQueue lets no such one share a command. */
Need
Sequencer::abandon(Chain &chain)
{
    GEMFLASH_CHECK(!chain.batch.several() && chain.other.empty());
    chain.cached = false;
    finish(chain.batch, context.bus.cursor());
    return freeChain(chain);
}

} // namespace gemflash
