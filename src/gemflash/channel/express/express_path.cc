#include "gemflash/channel/express/express_path.hh"

namespace gemflash
{

/** Sends the read command of each plane, and starts the array. */
GEMFLASH_INLINE void
ExpressPath::sense(Chain &chain, Time now)
{
    Bus &bus = traffic.bus;
    Die &die = *chain.target.die;
    ArrayControl &array = die.array();
    traffic.countWait(chain, now);
    const Time start = std::max(now, bus.cursor());
    const Transaction *read = chain.batch.first;
    Time length =
        array.sensePage(read->at, chain.sequencer->partial(*read), read->slc);
    Time end = bus.sendUntraced(start, bus.cycles.sense, die);
    uint32_t pages = 1;
    for (; (read = read->sibling); ++pages) {
        bus.stats.multiPlane += pages == 1;
        length = std::max(length, array.sensePage(read->at, false, read->slc));
        end = bus.sendUntraced(end, bus.cycles.sense, die,
                               array.shortBusyTime());
    }
    traffic.freeAt = end;
    chain.batch.busTime = end - start;
    chain.batch.arrayTime = length;
    chain.step = Chain::Step::Unload;
    traffic.monitor.watchRead(
        chain, array.startRead(end, length, pages, chain.plane));
}

GEMFLASH_INLINE void
ExpressPath::openBurst(Chain &chain, Time now)
{
    Bus &bus = traffic.bus;
    Burst &burst = traffic.burst;
    Die &die = *chain.target.die;
    traffic.countWait(chain, now);
    Transaction &page = *chain.current;
    const bool out = chain.step == Chain::Step::Unload;
    const Cycles &opening = out        ? bus.cycles.unload
                            : page.slc ? bus.cycles.loadSlc
                                       : bus.cycles.load;
    (out ? page.busTime : chain.batch.busTime) += opening.length;
    burst.chain = &chain;
    burst.start = bus.sendUntraced(std::max(now, bus.cursor()), opening, die);
    traffic.sizeBurst(page.bytes, out ? Direction::Out : Direction::In);
    burstMattersAt = burst.end;
    // A program that can be suspended matters to reads as soon as it starts.
    if (!out && !chain.sequencer->suspends()) {
        die.cells().prefetch(page.at);
        burstMattersAt += bus.cycles.confirm.length +
                          die.array().programTime(page.at.page, page.slc);
    }
}

GEMFLASH_INLINE void
ExpressPath::unloaded(Chain &chain, Time now)
{
    const Burst &burst = traffic.burst;
    traffic.bus.dataUntraced(Direction::Out, burst.bytes, burst.length,
                             *chain.target.die);
    chain.current->busTime += now - burst.start;
    chain.sequencer->finishRead(chain, now);
    if (chain.current) {
        chain.wantedAt = now;
        traffic.transfers.add(chain);
    } else {
        chain.sequencer->freeReader(chain);
        traffic.listToStart(*chain.sequencer);
    }
}

/** Confirms the page, and starts the array if it was the batch's last. */
GEMFLASH_INLINE void
ExpressPath::loaded(Chain &chain, Time now)
{
    Bus &bus = traffic.bus;
    const Burst &burst = traffic.burst;
    Die &die = *chain.target.die;
    CommandIssuer &issuer = chain.sequencer->issuer();
    bus.dataUntraced(Direction::In, burst.bytes, burst.length, die);
    chain.current->busTime += now - burst.start;
    const bool morePages = issuer.turnPage(chain) != ProgramMode::Go;
    const Time end =
        bus.sendUntraced(now, bus.cycles.confirm, die,
                         morePages ? die.array().shortBusyTime() : 0);
    traffic.freeAt = end;
    chain.batch.busTime += end - now;
    if (morePages) {
        chain.wantedAt = now;
        traffic.transfers.add(chain);
        return;
    }
    const Time readyAt = issuer.programTrusted(chain, end);
    chain.batch.arrayTime = readyAt - end;
    chain.step = Chain::Step::Check;
    traffic.monitor.watchPin(chain, readyAt);
    traffic.listToStart(*chain.sequencer);
}

/** Acts as of the burst's end, which for a load may be well in the past. */
GEMFLASH_INLINE void
ExpressPath::endBurst(Time rungBefore)
{
    Chain &chain = *std::exchange(traffic.burst.chain, nullptr);
    const Time end = std::exchange(traffic.burst.end, Never);
    if (chain.step == Chain::Step::Unload) {
        unloaded(chain, end);
        return;
    }
    loaded(chain, end);
    // The load of the batch's next page may be overdue as well.
    if (!traffic.transfers.empty() && traffic.freeAt < rungBefore) {
        openBurst(traffic.transfers.takeFirst(), traffic.freeAt);
    }
}

void
ExpressPath::startOverdueUnload()
{
    Chain &reader = traffic.monitor.takeFirstRead();
    reader.wantedAt = unloadAt;
    openBurst(reader, std::exchange(unloadAt, Never));
}

void
ExpressPath::settle(Time now, Time rungBefore)
{
    if (unloadAt < rungBefore) {
        startOverdueUnload();
    }
    traffic.admitSensedReads(now);
    while (traffic.burst.end <= now) {
        endBurst(rungBefore);
    }
}

void
ExpressPath::takeSignal(Time now)
{
    Chain *chain = traffic.monitor.takePin(now);
    if (!chain) {
        return;
    }
    if (chain->step == Chain::Step::Unload) {
        chain->wantedAt = now;
        traffic.transfers.add(*chain);
    } else {
        traffic.seenReady(*chain, now);
    }
}

/** When the channel must next act, or Never. It may put off an unload. */
GEMFLASH_INLINE Time
ExpressPath::nextAlarm(Time now)
{
    const Time pin = traffic.monitor.nextPin();
    const Time readEnd = traffic.monitor.nextReadEnd();
    const Time freeAt = traffic.freeAt;
    const Burst &burst = traffic.burst;
    unloadAt = Never;
    if (traffic.chainsWait()) {
        return std::min(freeAt, pin);
    }
    if (burst.chain) {
        return std::min({pin, std::max(readEnd, burst.end), burstMattersAt});
    }
    if (readEnd >= pin || readEnd <= std::max(freeAt, now)) {
        return std::min(std::max(readEnd, freeAt), pin);
    }
    // The first read to end has the bus to itself: wake when its data ends.
    unloadAt = readEnd;
    const Bus &bus = traffic.bus;
    traffic.measureBurst(traffic.monitor.firstRead().current->bytes);
    return std::min(pin, std::max(readEnd, bus.cursor()) +
                             bus.cycles.unload.length + burst.length +
                             bus.cycles.dataOut.postamble);
}

Time
ExpressPath::arbitrate(Time now)
{
    traffic.startWork(now);
    if (now < traffic.freeAt) {
        return nextAlarm(now);
    }
    if (!traffic.commands.empty()) {
        Chain &chain = traffic.commands.takeFirst();
        if (chain.sequencer->readsPlainly(chain)) {
            sense(chain, now);
        } else {
            traffic.grantCommand(chain, now);
        }
    } else if (!traffic.transfers.empty()) {
        openBurst(traffic.transfers.takeFirst(), now);
    }
    return nextAlarm(now);
}

Time
ExpressPath::catchUp(Time rungBefore, Time alarmAt)
{
    if (unloadAt < rungBefore) {
        startOverdueUnload();
    }
    while (traffic.burst.end < std::min(alarmAt, rungBefore)) {
        endBurst(rungBefore);
    }
    return traffic.chainsWait() ? traffic.freeAt : Never;
}

Time
ExpressPath::leave(Time rungBefore, Time alarmAt)
{
    const Time wanted = catchUp(rungBefore, alarmAt);
    const Burst &burst = traffic.burst;
    if (burst.chain) {
        // The long way ends a burst on the die that is selected.
        traffic.bus.select(traffic.bus.cursor(), burst.chain->target);
    }
    // The long way needs an event for each step that was put off.
    return std::min({wanted, burst.end, std::exchange(unloadAt, Never)});
}

} // namespace gemflash
