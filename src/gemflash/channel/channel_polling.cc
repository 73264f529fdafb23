// What a channel does only if it must read status to learn that a die is
// ready.

#include "gemflash/channel/channel.hh"

namespace gemflash
{

void
Channel::keepPolling()
{
    if (monitor.nextSignal() == now()) {
        monitor.signal(now());
        takeObserved();
    } else if (pollAt == now()) {
        pollAt = monitor.continueRound(now());
    }
}

/** An idle round is due. */
void
Channel::handle(uint8_t, uint32_t)
{
    settle();
    if (!burst.chain && !monitor.inRound() &&
        monitor.nextIdleRound(now()) == now()) {
        pollAt = monitor.startRound(now());
    }
    report();
    wakeAt(arbitrate());
}

void
Channel::settleRound()
{
    if (monitor.catchUp(now())) {
        pollAt = monitor.roundEnd();
    }
    if (monitor.inRound() && monitor.roundEnd() <= now()) {
        pollAt = Never;
        monitor.endRound();
        takeObserved();
    }
}

void
Channel::takeObserved()
{
    for (Chain *chain : monitor.observed) {
        seenReady(*chain, now());
    }
    monitor.observed.clear();
}

Time
Channel::arbitrateWithPolls()
{
    if (monitor.inRound()) {
        return pollAt;
    }
    if (now() >= freeAt) {
        if (monitor.roundWanted()) {
            return pollAt = monitor.startRound(now());
        }
        monitor.forgetRound();
        grantNext();
    }
    if (burst.chain) {
        return monitor.scheme.sneaking ? pauseIfWanted() : burst.end;
    }
    if (busWanted() || monitor.roundWanted()) {
        return std::max(freeAt, now());
    }
    const Time next = monitor.nextIdleRound(now());
    if (next != Never && !monitor.sleepFrom(next) && next != lastIdleRound) {
        lastIdleRound = next;
        scheduleLast(next, 0);
    }
    return Never;
}

} // namespace gemflash
