#include "gemflash/channel/status_monitor.hh"

#include <utility>

namespace gemflash
{

StatusMonitor::StatusMonitor(const ChannelSettings &given, Bus &wires)
    : scheme(given),
      latency(scheme.polling == Polling::Interrupt ? given.interrupt_latency
                                                   : 0),
      settings(given), bus(wires)
{}

void
StatusMonitor::start(bool enhanced, bool plainReads)
{
    enhancedStatus = enhanced;
    pollLength = bus.statusLength(enhanced);
    listsReadsApart = plainReads && !polls();
}

void
StatusMonitor::watchSignal(Chain &chain, Time readyAt)
{
    if (chain.watched) {
        // A suspend moves the time, unless it came too late to take effect.
        if (chain.readiness.key == readyAt) {
            return;
        }
        signals.remove(chain);
    } else if (polls()) {
        if (watching.empty()) {
            pollDue = bus.cursor() + settings.poll_interval;
        }
        watching.insert(
            std::lower_bound(watching.begin(), watching.end(), &chain),
            &chain);
    }
    watchPin(chain, readyAt);
}

void
StatusMonitor::signal(Time now)
{
    Chain &chain = signals.takeFirst();
    chain.signalled = true;
    ++unnoticed;
    interrupts += scheme.polling == Polling::Interrupt;
    if (scheme.wiring == Wiring::Shared) {
        observeWayIfHigh(chain.target.way, now);
    }
}

/** A shared pin rises when all its dies are ready, and so tells of them all.
 */
void
StatusMonitor::observeWayIfHigh(uint32_t way, Time now)
{
    const auto inWay = [way](const Chain *one) {
        return one->target.way == way;
    };
    const auto first = std::find_if(watching.begin(), watching.end(), inWay);
    const auto last = std::find_if_not(first, watching.end(), inWay);
    if (std::all_of(first, last, [now](const Chain *one) {
            return one->readiness.key <= now;
        })) {
        // Each call removes its chain, so the next one takes that index.
        const size_t index = first - watching.begin();
        for (size_t left = last - first; left > 0; --left) {
            observe(*watching[index], now);
        }
    }
}

void
StatusMonitor::observe(Chain &chain, Time now)
{
    bus.stats.unnoticed += now - chain.readiness.key;
    if (chain.signalled) {
        --unnoticed;
        interrupts -= scheme.polling == Polling::Interrupt;
    } else {
        signals.remove(chain);
    }
    chain.watched = chain.signalled = false;
    ++chain.serial;
    watching.erase(std::lower_bound(watching.begin(), watching.end(), &chain));
    observed.push_back(&chain);
}

Time
StatusMonitor::nextSneak(Time start) const
{
    return scheme.periodic() && !watching.empty()
               ? start + settings.poll_interval
               : Never;
}

/**
 * Lists the polls that an interrupt causes: on each line that is low, the busy
 * dies in order, up to the last one that pulled it.
 */
void
StatusMonitor::listInterrupted()
{
    size_t from = 0;
    for (size_t i = 0; i < watching.size(); ++i) {
        if (scheme.wiring == Wiring::WayInterrupt &&
            watching[i]->target.way != watching[from]->target.way) {
            from = i;
        }
        for (; watching[i]->signalled && from <= i; ++from) {
            round.push_back({watching[from], watching[from]->serial, false});
        }
    }
}

Time
StatusMonitor::startRound(Time now)
{
    roundOwed = false;
    if (scheme.polling == Polling::Interrupt) {
        listInterrupted();
    } else {
        for (Chain *chain : watching) {
            round.push_back({chain, chain->serial, false});
        }
    }
    roundStart = std::max(now, bus.cursor());
    polled = 0;
    if (literal()) {
        return continueRound(roundStart);
    }
    // Each poll's answer is known already, so the round needs only one event.
    Time sampled = roundStart + bus.statusDelay(enhancedStatus);
    for (Poll &poll : round) {
        bus.countStatusReads(poll.chain->target, enhancedStatus, 1);
        poll.ready = poll.chain->readiness.key <= sampled;
        sampled += pollLength;
    }
    polled = round.size();
    bus.setCursor(roundEnd());
    return roundEnd();
}

Time
StatusMonitor::continueRound(Time now)
{
    if (polled == round.size() || !inRound() ||
        now != roundStart + polled * pollLength) {
        return Never;
    }
    Poll &poll = round[polled++];
    bus.select(now, poll.chain->target);
    poll.ready = bus.readStatus(enhancedStatus, poll.chain->plane) &
                 poll.chain->awaited;
    return bus.cursor();
}

void
StatusMonitor::endRound()
{
    const Time end = roundEnd();
    for (const Poll &poll : round) {
        if (poll.ready && poll.chain->serial == poll.serial) {
            observe(*poll.chain, end);
        }
    }
    round.clear();
    pollDue = end + settings.poll_interval;
}

Time
StatusMonitor::nextIdleRound(Time now) const
{
    return scheme.periodic() && !watching.empty()
               ? std::max({pollDue, bus.cursor(), now})
               : Never;
}

bool
StatusMonitor::sleepFrom(Time first)
{
    if (unnoticed > 0 || literal()) {
        return false;
    }
    sleepingFrom = first;
    return true;
}

/** Counts the whole rounds since sleepFrom(), and starts the latest one. */
bool
StatusMonitor::wake(Time now)
{
    const Time first = std::exchange(sleepingFrom, Never);
    // An idle round yields to everything else that happens at its instant.
    if (first >= now) {
        return false;
    }
    const Time period = watching.size() * pollLength + settings.poll_interval;
    const uint64_t whole = (now - first - 1) / period;
    for (const Chain *chain : watching) {
        bus.countStatusReads(chain->target, enhancedStatus, whole);
    }
    startRound(first + whole * period);
    return true;
}

} // namespace gemflash
