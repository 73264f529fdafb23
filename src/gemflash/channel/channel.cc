// Events only wake the channel. What has ended is judged from the time, so
// a spare or stale event does no harm.

#include "gemflash/channel/channel.hh"

#include <utility>

namespace gemflash
{
namespace
{

/** DDR moves bytes in pairs, so a burst can pause only between pairs. */
constexpr uint32_t WordBytes = 2;

} // namespace

void
Channel::enqueue(Transaction &transaction)
{
    GEMFLASH_CHECK(transaction.die < dies.size());
    GEMFLASH_LOG(log, "queue %s for die %u plane %u block %u page %u",
                 nameOf(transaction.kind), transaction.die,
                 transaction.at.plane, transaction.at.block,
                 transaction.at.page);
    transaction.violation = Violation::None;
    transaction.failed = false;
    transaction.age = enqueued++;
    transaction.queued = now();
    transaction.arrayTime = transaction.busTime = 0;
    sequencers[transaction.die].enqueue(transaction);
    stir(transaction.die);
}

void
Channel::dispatch()
{
    // While reporting, handle() is about to do the same.
    if (!reporting) {
        settle();
        arbitrate();
    }
}

void
Channel::countSkippedPolls()
{
    if (sink && monitor.scheme.periodic()) {
        dispatch();
    }
}

void
Channel::handle(uint8_t kind, uint32_t argument)
{
    settle();
    if (monitor.polls()) {
        keepPolling(kind, argument);
    } else if (kind == DieReady &&
               StatusMonitor::pinRose(chains[argument], now())) {
        seenReady(chains[argument]);
    }
    if (!finished.empty()) {
        report();
    }
    arbitrate();
}

void
Channel::keepPolling(uint8_t kind, uint32_t argument)
{
    if (kind == DieReady) {
        monitor.signal(chains[argument], now());
        takeObserved();
    } else if (kind == NextPoll) {
        pollAt(monitor.continueRound(now()));
    } else if (kind == IdleRound && !burst.chain && !monitor.inRound() &&
               monitor.nextIdleRound(now()) == now()) {
        pollAt(monitor.startRound(now()));
    }
}

void
Channel::report()
{
    reporting = true;
    for (Transaction *transaction : finished) {
        GEMFLASH_LOG(log, "finish %s on die %u", nameOf(transaction->kind),
                     transaction->die);
        ++reported;
        sink->finished(*transaction);
    }
    finished.clear();
    reporting = false;
}

/** Ends the round or burst whose time is up. */
void
Channel::settle()
{
    if (monitor.polls()) {
        settleRound();
    }
    if (burst.end <= now()) {
        endBurst();
    }
}

void
Channel::settleRound()
{
    if (monitor.catchUp(now()) && monitor.roundEnd() > now()) {
        pollAt(monitor.roundEnd());
    }
    if (monitor.inRound() && monitor.roundEnd() <= now()) {
        monitor.endRound();
        takeObserved();
    }
}

void
Channel::takeObserved()
{
    for (Chain *chain : monitor.observed) {
        seenReady(*chain);
    }
    monitor.observed.clear();
}

void
Channel::seenReady(Chain &chain)
{
    if (chain.step == Chain::Step::Suspend) {
        commands.remove(chain);
    }
    follow(chain, sequencers[chain.die].ready(chain, now()));
}

void
Channel::follow(Chain &chain, Need need)
{
    switch (need.kind) {
        case Need::Kind::Bus:
            chain.wantedAt = now();
            (chain.movesData() ? transfers : commands).add(chain);
            return;
        case Need::Kind::Burst:
            burst.chain = &chain;
            burst.direction = chain.step == Chain::Step::Load ? Direction::In
                                                              : Direction::Out;
            burst.start = bus.cursor();
            burst.deferred = 0;
            sizeBurst(need.amount);
            return;
        case Need::Kind::Ready:
            if (const Time when = monitor.watch(chain, need.amount);
                when != Never) {
                schedule(when, DieReady, chain.id);
            }
            // A waiting read may now suspend it.
            if (chain.step != Chain::Step::Check) {
                return;
            }
            break;
        case Need::Kind::Nothing:
            break;
    }
    stir(chain.die);
}

void
Channel::stir(uint32_t die)
{
    if (sequencers[die].mayStart()) {
        stirred.push_back(die);
    }
}

void
Channel::startWork()
{
    for (const uint32_t die : stirred) {
        Sequencer &sequencer = sequencers[die];
        while (Chain *chain = sequencer.mayStart() ? sequencer.startWork(now())
                                                   : nullptr) {
            follow(*chain, {Need::Kind::Bus});
        }
    }
    stirred.clear();
}

void
Channel::arbitrate()
{
    if (!stirred.empty()) {
        startWork();
    }
    const bool polls = monitor.polls();
    if (polls && monitor.inRound()) {
        return;
    }
    if (!burst.chain && now() >= freeAt) {
        if (polls && monitor.roundWanted()) {
            pollAt(monitor.startRound(now()));
            return;
        }
        monitor.forgetRound();
        if (Chain *next = takeNext()) {
            grant(*next);
            if (!stirred.empty()) {
                startWork();
            }
        }
    }
    if (burst.chain) {
        if (monitor.scheme.sneaking && burst.deferred == 0) {
            pauseIfWanted();
        }
    } else if (!commands.empty() || !transfers.empty() || paused ||
               (polls && monitor.roundWanted()) || !finished.empty()) {
        wakeAt(std::max(freeAt, now()));
    } else if (polls) {
        pollWhileIdle();
    }
}

Chain *
Channel::takeNext()
{
    if (!paused) {
        return !commands.empty()    ? commands.takeOldest()
               : !transfers.empty() ? transfers.takeOldest()
                                    : nullptr;
    }
    // A die whose burst is paused takes no other command.
    Chain *sneaker = commands.oldestOff(paused->die);
    if (!sneaker) {
        return std::exchange(paused, nullptr);
    }
    commands.remove(*sneaker);
    return sneaker;
}

void
Channel::grant(Chain &chain)
{
    bus.select(now(), chain.target);
    const Time waited = now() - chain.wantedAt;
    stats.contention += waited;
    chain.target.die->stats().busWait += waited;
    const Need need = sequencers[chain.die].issue(chain);
    freeAt = bus.cursor();
    follow(chain, need);
}

void
Channel::sizeBurst(uint32_t bytes)
{
    if (bytes != burst.bytes) {
        burst.bytes = bytes;
        burst.length = bus.timing.burst(bytes);
    }
    burst.end = burst.start + burst.length + bus.postamble(burst.direction);
    wakeAt(burst.end);
}

void
Channel::pauseIfWanted()
{
    const Time pollTime = monitor.nextSneak(burst.start);
    if (pollTime > now() && !monitor.roundWanted() &&
        !commands.oldestOff(burst.chain->die)) {
        if (pollTime < burst.end) {
            wakeAt(pollTime);
        }
        return;
    }
    const Time elapsed = now() - std::min(now(), burst.start);
    const uint64_t words =
        Wide(elapsed) * bus.timing.rate / (WordBytes * Second) + 1;
    const uint64_t sent = words * WordBytes;
    // Resuming takes a change of column. A shorter remainder is let through.
    const Time resumeCost =
        (2 + bus.format.columnCycles + bus.format.rowCycles) *
            bus.timing.cycle +
        bus.timing.tCCS;
    if (sent >= burst.bytes ||
        bus.timing.burst(burst.bytes - sent) <= resumeCost) {
        return;
    }
    if (pollTime <= now()) {
        monitor.burstPausesForRound();
    }
    burst.deferred = burst.bytes - sent;
    sizeBurst(sent);
}

void
Channel::endBurst()
{
    Chain &chain = *std::exchange(burst.chain, nullptr);
    burst.end = Never;
    bus.data(burst.direction, burst.bytes, burst.length);
    const Time turnedRound = bus.cursor();
    const Need need = sequencers[chain.die].burstEnded(chain, burst.bytes,
                                                       burst.start, now());
    // A confirm keeps the bus; a mere turn-round delays only the next cycle.
    freeAt = bus.cursor() > turnedRound ? bus.cursor() : now();
    if (burst.deferred > 0) {
        GEMFLASH_LOG(log, "pause die %u with %u bytes left", chain.die,
                     burst.deferred);
        ++stats.sneaks;
        bus.showPause(now(), burst.deferred);
        chain.wantedAt = now();
        paused = &chain;
    } else {
        monitor.transferEnded();
        follow(chain, need);
    }
}

void
Channel::pollWhileIdle()
{
    const Time next = monitor.nextIdleRound(now());
    if (next != Never && !monitor.sleepFrom(next) && next != lastIdleRound) {
        lastIdleRound = next;
        scheduleLast(next, IdleRound);
    }
}

void
Channel::wakeAt(Time when)
{
    if (when != lastWake || when == now()) {
        lastWake = when;
        schedule(when, Wake);
    }
}

void
Channel::pollAt(Time when)
{
    if (when != Never) {
        schedule(when, NextPoll);
    }
}

} // namespace gemflash
