// A short cut through channel.cc and commands.cc for the commonest channel:
// trusted, with a pin for each die, no pauses, no trace and no log. It takes
// whole reads and programs, and leaves all else to those files. The verify
// mode never comes here, and a test holds the two to the same results.

#include "gemflash/channel/channel.hh"

namespace gemflash
{

void
Channel::leaveExpress()
{
    if (!express) {
        return;
    }
    expressCatchUp();
    if (burst.chain) {
        bus.select(bus.cursor(), burst.chain->target);
        wakeAt(std::min(alarmAt, burst.end));
    }
    if (std::exchange(lazyAt, Never) != Never) {
        wakeAt(std::min(monitor.nextQuietPin(), monitor.nextPin()));
    }
    express = false;
}

GEMFLASH_INLINE void
Channel::expressSense(Chain &chain, Time now)
{
    Die &die = *chain.target.die;
    countWait(chain, now);
    const Time start = std::max(now, bus.cursor());
    const Transaction *read = chain.batch.first;
    Time length =
        die.sensePage(read->at, chain.sequencer->partial(*read), read->slc);
    Time end = bus.play(start, bus.sensing, die);
    uint32_t pages = 1;
    for (; (read = read->sibling); ++pages) {
        bus.stats.multiPlane += pages == 1;
        length = std::max(length, die.sensePage(read->at, false, read->slc));
        end = bus.play(end, bus.sensing, die, die.shortBusyTime());
    }
    freeAt = end;
    chain.batch.busTime = end - start;
    chain.batch.arrayTime = length;
    chain.step = Chain::Step::Unload;
    monitor.watchQuietly(chain,
                         die.readTrusted(end, length, pages, chain.plane));
}

GEMFLASH_INLINE void
Channel::expressOpen(Chain &chain, Time now)
{
    countWait(chain, now);
    Transaction &one = *chain.current;
    const bool out = chain.step == Chain::Step::Unload;
    const Bus::Cycles &opening = out       ? bus.unloading
                                 : one.slc ? bus.loadingSlc
                                           : bus.loading;
    (out ? one.busTime : chain.batch.busTime) += opening.length;
    burst.chain = &chain;
    burst.start =
        bus.play(std::max(now, bus.cursor()), opening, *chain.target.die);
    sizeBurst(one.bytes, out ? Direction::Out : Direction::In);
    burstMattersAt = burst.end;
    if (!out && !chain.sequencer->suspends()) {
        burstMattersAt += bus.confirming.length +
                          chain.target.die->programTime(one.at.page, one.slc);
    }
}

GEMFLASH_INLINE void
Channel::expressUnloaded(Chain &chain, Time now)
{
    bus.playBurst(Direction::Out, burst.bytes, burst.length,
                  *chain.target.die);
    chain.current->busTime += now - burst.start;
    finished.pushBack(chain.batch.finishFirst(now));
    chain.current = chain.batch.first;
    if (chain.current) {
        chain.wantedAt = now;
        transfers.addEarly(chain);
    } else {
        chain.sequencer->restReader(chain);
        stir(*chain.sequencer);
    }
}

GEMFLASH_INLINE void
Channel::expressLoaded(Chain &chain, Time now)
{
    Die &die = *chain.target.die;
    Sequencer &sequencer = *chain.sequencer;
    bus.playBurst(Direction::In, burst.bytes, burst.length, die);
    chain.current->busTime += now - burst.start;
    const bool more = sequencer.turnPage(chain) != ProgramMode::Go;
    freeAt =
        bus.play(now, bus.confirming, die, more ? die.shortBusyTime() : 0);
    chain.batch.busTime += freeAt - now;
    if (more) {
        chain.wantedAt = now;
        transfers.addEarly(chain);
        return;
    }
    const Time readyAt = sequencer.programTrusted(chain, freeAt);
    chain.batch.arrayTime = readyAt - freeAt;
    chain.step = Chain::Step::Check;
    monitor.watchPin(chain, readyAt);
    stir(sequencer);
}

/** As of when it ended, which for a load may have been a while ago. */
GEMFLASH_INLINE void
Channel::expressEndBurst()
{
    Chain &chain = *std::exchange(burst.chain, nullptr);
    const Time end = std::exchange(burst.end, Never);
    if (chain.step == Chain::Step::Unload) {
        expressUnloaded(chain, end);
        return;
    }
    expressLoaded(chain, end);
    if (!transfers.empty() && wouldHaveRung(freeAt)) {
        expressOpen(transfers.takeFirst(), freeAt);
    }
}

void
Channel::expressStartLazyRead()
{
    if (wouldHaveRung(lazyAt)) {
        Chain &reader = monitor.takeQuietPin();
        reader.wantedAt = lazyAt;
        expressOpen(reader, std::exchange(lazyAt, Never));
    }
}

void
Channel::expressCatchUp()
{
    expressStartLazyRead();
    while (burst.end < alarmAt && wouldHaveRung(burst.end)) {
        expressEndBurst();
    }
    if (const Time next = chainsWait() ? freeAt : Never; next < alarmAt) {
        wakeAt(next);
    }
}

GEMFLASH_INLINE void
Channel::expressSettle(Time now)
{
    if (lazyAt <= now) {
        expressStartLazyRead();
    }
    admitQuietReads(now);
    while (burst.end <= now) {
        expressEndBurst();
    }
}

GEMFLASH_INLINE void
Channel::expressGrant(Time now)
{
    if (!commands.empty()) {
        Chain &chain = commands.takeFirst();
        if (chain.sequencer->readsPlainly(chain)) {
            expressSense(chain, now);
        } else {
            grantCommand(chain);
        }
    } else if (!transfers.empty()) {
        expressOpen(transfers.takeFirst(), now);
    }
}

/** When the channel must next act, or Never. */
GEMFLASH_INLINE Time
Channel::expressNext(Time now)
{
    const Time pin = monitor.nextPin();
    const Time readyAt = monitor.nextQuietPin();
    lazyAt = Never;
    if (chainsWait()) {
        return std::min(freeAt, pin);
    }
    if (burst.chain) {
        return std::min({pin, std::max(readyAt, burst.end), burstMattersAt});
    }
    if (readyAt >= pin || readyAt <= std::max(freeAt, now)) {
        return std::min(std::max(readyAt, freeAt), pin);
    }
    lazyAt = readyAt;
    measureBurst(monitor.firstQuietPin().current->bytes);
    return std::min(pin, std::max(readyAt, bus.cursor()) +
                             bus.unloading.length + burst.length +
                             bus.postamble(Direction::Out));
}

Time
Channel::expressAct(Time now)
{
    expressSettle(now);
    startWork(now);
    if (now >= freeAt) {
        expressGrant(now);
    }
    return expressNext(now);
}

Time
Channel::ring(Time now)
{
    if (!express) {
        return alarmAt = ringInFull();
    }
    expressSettle(now);
    if (Chain *chain = monitor.takePin(now)) {
        if (chain->step == Chain::Step::Unload) {
            chain->wantedAt = now;
            transfers.add(*chain);
        } else {
            seenReady(*chain, now);
        }
    }
    if (!finished.empty()) {
        report();
    }
    startWork(now);
    // Commands are short, so the next turn mostly comes before anything else.
    while (!burst.chain && chainsWait() &&
           (now >= freeAt ||
            (freeAt < std::min(monitor.nextPin(), monitor.nextQuietPin()) &&
             skipTo(freeAt)))) {
        now = std::max(now, freeAt);
        expressGrant(now);
    }
    return alarmAt = expressNext(now);
}

} // namespace gemflash
