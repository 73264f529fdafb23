// The alarm only wakes the channel. What has ended is judged from the time,
// so a spare ring does no harm.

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
    GEMFLASH_CHECK(transaction.die < dieTotal);
    GEMFLASH_LOG(log, "queue %s for die %u plane %u block %u page %u",
                 nameOf(transaction.kind), transaction.die,
                 transaction.at.plane, transaction.at.block,
                 transaction.at.page);
    transaction.violation = Violation::None;
    transaction.failed = false;
    transaction.age = enqueued++;
    transaction.queued = now();
    transaction.busTime = 0;
    Sequencer &sequencer = sequencers[transaction.die];
    sequencer.enqueue(transaction);
    stir(sequencer);
}

void
Channel::dispatch()
{
    if (needsDispatch()) {
        act();
    }
}

void
Channel::catchUp()
{
    if (express) {
        expressCatchUp();
    } else if (sink && monitor.scheme.periodic() && !reporting) {
        act();
    }
}

void
Channel::act()
{
    // Only the alarm reports, so one that is due must still ring.
    const bool due = alarmAt == now();
    if (!express) {
        settle();
    }
    const Time next = express ? expressAct(now()) : arbitrate();
    if (!due && next != alarmAt) {
        wakeAt(next);
    }
}

Time
Channel::ringInFull()
{
    settle();
    if (monitor.polls()) {
        keepPolling();
    } else if (Chain *chain = monitor.takePin(now())) {
        seenReady(*chain, now());
    }
    report();
    return arbitrate();
}

void
Channel::report()
{
    if (finished.empty()) {
        return;
    }
    reporting = true;
    Transaction *next = &finished.front();
    finished.clear();
    while (next) {
        Transaction &done = *std::exchange(next, next->sibling);
        lastFinished = done.finished;
        GEMFLASH_LOG(log, "finish %s on die %u", nameOf(done.kind), done.die);
        ++reported;
        sink->finished(done);
    }
    reporting = false;
}

/** Takes in all that has ended without being seen. */
void
Channel::settle()
{
    if (monitor.polls()) {
        settleRound();
    }
    admitQuietReads(now());
    if (burst.end <= now()) {
        endBurst();
    }
}

void
Channel::seenReady(Chain &chain, Time now)
{
    if (chain.step == Chain::Step::Suspend) {
        commands.remove(chain);
    }
    follow(chain, chain.sequencer->ready(chain, now), now);
}

inline void
Channel::follow(Chain &chain, Need need, Time now)
{
    if (need.kind == Need::Kind::Bus) {
        chain.wantedAt = now;
        (chain.movesData() ? transfers : commands).add(chain);
        return;
    }
    if (need.kind == Need::Kind::Ready) {
        monitor.watch(chain, need.amount);
        // A waiting read may now suspend it.
        if (chain.step != Chain::Step::Check) {
            return;
        }
    }
    stir(*chain.sequencer);
}

void
Channel::startWork(Sequencer &sequencer, Time now)
{
    sequencer.stirred = false;
    do {
        Chain *chain = sequencer.startWork(now);
        if (!chain) {
            return;
        }
        follow(*chain, {Need::Kind::Bus}, now);
    } while (sequencer.mayStartMore());
}

Time
Channel::arbitrate()
{
    startWork(now());
    if (monitor.polls()) {
        const Time next = arbitrateWithPolls();
        return std::min(next, monitor.nextSignal());
    }
    if (now() >= freeAt) {
        grantNext();
    }
    if (monitor.scheme.sneaking && burst.chain) {
        pauseIfWanted();
    }
    // A read whose die is ready can do nothing until the bus is free.
    const Time wanted = busWanted() ? 0 : monitor.nextQuietPin();
    return std::min(std::max(wanted, freeAt), monitor.nextSignal());
}

void
Channel::grantNext()
{
    if (paused) {
        // A die whose burst is paused takes no other command.
        if (Chain *sneaker = commands.firstOff(paused->die)) {
            commands.remove(*sneaker);
            grantCommand(*sneaker);
        } else {
            grantTransfer(*std::exchange(paused, nullptr));
        }
    } else if (!commands.empty()) {
        grantCommand(commands.takeFirst());
    } else if (!transfers.empty()) {
        grantTransfer(transfers.takeFirst());
    }
}

void
Channel::grantCommand(Chain &chain)
{
    bus.select(now(), chain.target);
    countWait(chain, now());
    const Need need = chain.sequencer->command(chain);
    freeAt = bus.cursor();
    follow(chain, need, now());
    startWork(now());
}

void
Channel::grantTransfer(Chain &chain)
{
    bus.select(now(), chain.target);
    countWait(chain, now());
    const Need need = chain.sequencer->openBurst(chain);
    if (need.kind != Need::Kind::Burst) {
        freeAt = bus.cursor();
        stir(*chain.sequencer);
        startWork(now());
        return;
    }
    burst.chain = &chain;
    burst.start = bus.cursor();
    sizeBurst(need.amount, chain.direction());
}

Time
Channel::pauseIfWanted()
{
    if (burst.deferred > 0) {
        return burst.end;
    }
    const Time pollTime = monitor.nextSneak(burst.start);
    if (pollTime > now() && !monitor.roundWanted() &&
        !commands.firstOff(burst.chain->die)) {
        return std::min(pollTime, burst.end);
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
    if (sent < burst.bytes &&
        bus.timing.burst(burst.bytes - sent) > resumeCost) {
        if (pollTime <= now()) {
            monitor.burstPausesForRound();
        }
        burst.deferred = burst.bytes - sent;
        sizeBurst(sent, burst.chain->direction());
    }
    return burst.end;
}

void
Channel::endBurst()
{
    Chain &chain = *std::exchange(burst.chain, nullptr);
    Sequencer &sequencer = *chain.sequencer;
    burst.end = Never;
    if (burst.deferred > 0) {
        GEMFLASH_LOG(log, "pause die %u with %u bytes left", chain.die,
                     burst.deferred);
        sequencer.burstPaused(chain, burst, now());
        ++bus.stats.sneaks;
        bus.showPause(now(), std::exchange(burst.deferred, 0));
        chain.wantedAt = now();
        paused = &chain;
        return;
    }
    monitor.transferEnded();
    if (chain.step == Chain::Step::Unload) {
        // The turn-round that follows delays only the next cycle.
        follow(chain, sequencer.unloaded(chain, burst, now()), now());
    } else {
        const Need need = sequencer.loaded(chain, burst, now());
        freeAt = bus.cursor();
        follow(chain, need, now());
    }
}

} // namespace gemflash
