#include "gemflash/channel/arbiter.hh"

namespace gemflash
{
namespace
{

/** DDR moves bytes in pairs, so a burst can pause only between pairs. */
constexpr uint32_t WordBytes = 2;

} // namespace

void
Arbiter::settle(Time now)
{
    if (traffic.monitor.polls()) {
        settleRound(now);
    }
    traffic.admitSensedReads(now);
    if (traffic.burst.end <= now) {
        endBurst(now);
    }
}

inline void
Arbiter::settleRound(Time now)
{
    StatusMonitor &monitor = traffic.monitor;
    if (monitor.catchUp(now)) {
        pollAt = monitor.roundEnd();
    }
    if (monitor.inRound() && monitor.roundEnd() <= now) {
        pollAt = Never;
        monitor.endRound();
        takeObserved(now);
    }
}

void
Arbiter::takeObserved(Time now)
{
    for (Chain *chain : traffic.monitor.observed) {
        traffic.seenReady(*chain, now);
    }
    traffic.monitor.observed.clear();
}

void
Arbiter::takeSignal(Time now)
{
    StatusMonitor &monitor = traffic.monitor;
    if (!monitor.polls()) {
        if (Chain *chain = monitor.takePin(now)) {
            traffic.seenReady(*chain, now);
        }
    } else if (monitor.nextSignal() == now) {
        monitor.signal(now);
        takeObserved(now);
    } else if (pollAt == now) {
        pollAt = monitor.continueRound(now);
    }
}

void
Arbiter::startIdleRound(Time now)
{
    StatusMonitor &monitor = traffic.monitor;
    if (!traffic.burst.chain && !monitor.inRound() &&
        monitor.nextIdleRound(now) == now) {
        pollAt = monitor.startRound(now);
    }
}

/** Whether something must be done as soon as the bus is free. */
inline bool
Arbiter::busWanted() const
{
    return traffic.burst.chain || traffic.chainsWait() || paused ||
           !traffic.finished.empty();
}

Time
Arbiter::arbitrate(Time now)
{
    const StatusMonitor &monitor = traffic.monitor;
    traffic.startWork(now);
    if (monitor.polls()) {
        const Time next = arbitrateWithPolls(now);
        return std::min(next, monitor.nextSignal());
    }
    if (now >= traffic.freeAt) {
        grantNext(now);
    }
    if (monitor.scheme.sneaking && traffic.burst.chain) {
        pauseIfWanted(now);
    }
    // A read whose die is ready can do nothing until the bus is free.
    const Time wanted = busWanted() ? 0 : monitor.nextReadEnd();
    return std::min(std::max(wanted, traffic.freeAt), monitor.nextSignal());
}

inline Time
Arbiter::arbitrateWithPolls(Time now)
{
    StatusMonitor &monitor = traffic.monitor;
    if (monitor.inRound()) {
        return pollAt;
    }
    if (now >= traffic.freeAt) {
        if (monitor.roundWanted()) {
            return pollAt = monitor.startRound(now);
        }
        monitor.forgetRound();
        grantNext(now);
    }
    if (traffic.burst.chain) {
        return monitor.scheme.sneaking ? pauseIfWanted(now)
                                       : traffic.burst.end;
    }
    if (busWanted() || monitor.roundWanted()) {
        return std::max(traffic.freeAt, now);
    }
    const Time next = monitor.nextIdleRound(now);
    if (next != Never && !monitor.sleepFrom(next) && next != lastIdleRound) {
        newIdleRound = lastIdleRound = next;
    }
    return Never;
}

void
Arbiter::grantNext(Time now)
{
    if (paused) {
        // A die whose burst is paused takes no other command.
        if (Chain *sneaker = traffic.commands.firstNotOn(paused->die)) {
            traffic.commands.remove(*sneaker);
            traffic.grantCommand(*sneaker, now);
        } else {
            grantTransfer(*std::exchange(paused, nullptr), now);
        }
    } else if (!traffic.commands.empty()) {
        traffic.grantCommand(traffic.commands.takeFirst(), now);
    } else if (!traffic.transfers.empty()) {
        grantTransfer(traffic.transfers.takeFirst(), now);
    }
}

void
Arbiter::grantTransfer(Chain &chain, Time now)
{
    Bus &bus = traffic.bus;
    bus.select(now, chain.target);
    traffic.countWait(chain, now);
    const Need need = chain.sequencer->openBurst(chain);
    if (need.kind != Need::Kind::Burst) {
        // The die refused, so it is free for its next transaction.
        traffic.freeAt = bus.cursor();
        traffic.listToStart(*chain.sequencer);
        traffic.startWork(now);
        return;
    }
    traffic.burst.chain = &chain;
    traffic.burst.start = bus.cursor();
    traffic.sizeBurst(need.amount, chain.direction());
}

/**
 * Cuts the burst short at its next word, if a status round or another die's
 * command wants the bus. Returns when to look at the burst again.
 */
Time
Arbiter::pauseIfWanted(Time now)
{
    Burst &burst = traffic.burst;
    if (burst.deferred > 0) {
        return burst.end;
    }
    StatusMonitor &monitor = traffic.monitor;
    const Time pollTime = monitor.nextSneak(burst.start);
    if (pollTime > now && !monitor.roundWanted() &&
        !traffic.commands.firstNotOn(burst.chain->die)) {
        return std::min(pollTime, burst.end);
    }
    const BusTiming &timing = traffic.bus.timing;
    const Time elapsed = now - std::min(now, burst.start);
    const uint64_t words =
        Wide(elapsed) * timing.rate / (WordBytes * Second) + 1;
    const uint64_t sent = words * WordBytes;
    // Resuming takes a change of column. A shorter remainder is let through.
    const Time columnChange =
        traffic.bus.cycles.unload.length - timing.readPreamble;
    if (sent < burst.bytes &&
        timing.burst(burst.bytes - sent) > columnChange) {
        if (pollTime <= now) {
            monitor.burstPausesForRound();
        }
        burst.deferred = burst.bytes - sent;
        traffic.sizeBurst(sent, burst.chain->direction());
    }
    return burst.end;
}

void
Arbiter::endBurst(Time now)
{
    Burst &burst = traffic.burst;
    Chain &chain = *std::exchange(burst.chain, nullptr);
    Sequencer &sequencer = *chain.sequencer;
    burst.end = Never;
    if (burst.deferred > 0) {
        GEMFLASH_LOG(log, "pause die %u with %u bytes left", chain.die,
                     burst.deferred);
        sequencer.burstPaused(chain, burst, now);
        ++traffic.bus.stats.sneaks;
        traffic.bus.showPause(now, std::exchange(burst.deferred, 0));
        chain.wantedAt = now;
        paused = &chain;
        return;
    }
    traffic.monitor.transferEnded();
    if (chain.step == Chain::Step::Unload) {
        // The turn-round that follows delays only the next cycle.
        traffic.route(chain, sequencer.unloaded(chain, burst, now), now);
    } else {
        const Need need = sequencer.loaded(chain, burst, now);
        traffic.freeAt = traffic.bus.cursor();
        traffic.route(chain, need, now);
    }
}

} // namespace gemflash
