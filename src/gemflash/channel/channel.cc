#include "gemflash/channel/channel.hh"

namespace gemflash
{

Channel::Channel(const ChannelSettings &given)
    : dieTotal(given.ways * given.dies), _settings(given), traffic(_settings),
      dies(dieTotal)
{
    traffic.bus.stats.derive("time.idle", StatUnit::Picosecond,
                             "Nothing on the bus",
                             [this] { return idleTime(); });
}

void
Channel::attach(uint32_t index, Die &die)
{
    if (index >= dies.size()) {
        refuseSetting("geometry.ways",
                      format("a channel of %u ways of %u dies has no place "
                             "for die %u; raise either count",
                             _settings.ways, _settings.dies, index));
    }
    dies[index] = &die;
}

void
Channel::checkWiring() const
{
    for (const Die *die : dies) {
        if (!die) {
            refuseSetting("geometry.ways",
                          format("a channel of %u ways of %u dies needs %zu "
                                 "dies; connect them all, or lower a count",
                                 _settings.ways, _settings.dies, dies.size()));
        }
        dies.front()->settings().checkSameShape(die->settings());
    }
}

void
Channel::start(EventQueue &events, TransactionSink &reportTo, uint32_t index,
               uint64_t seed, Contents contents, bool trusted)
{
    checkWiring();
    joinWithAlarm(events);
    sink = &reportTo;
    statsSince = now();
    for (uint32_t i = 0; i < dieTotal; ++i) {
        dies[i]->start(events, seed, index * dieTotal + i, contents);
    }
    // Data and cache operations need the registers, which trust leaves out.
    trusted &= contents == Contents::Nothing && !_settings.cache_read &&
               !_settings.cache_program;
    traffic.bus.channel = index;
    traffic.start(dies, trusted);
    expressFits = trusted && !traffic.monitor.polls() &&
                  !traffic.monitor.scheme.sneaking && !traffic.bus.trace;
    useExpress(expressFits);
}

void
Channel::traceTo(BusTrace &trace)
{
    const DieSettings &shape = dies.front()->settings();
    expressFits = false;
    useExpress(false);
    traffic.bus.trace = &trace;
    trace.describe(format("channel=%u ways=%u dies=%u planes=%u blocks=%u "
                          "pages=%u page_size=%lu",
                          traffic.bus.channel, _settings.ways, _settings.dies,
                          shape.planes, shape.blocks, shape.pages,
                          shape.page_size));
}

void
Channel::setLog(Log *to)
{
    log = arbiter.log = to;
    useExpress(expressFits && !log);
}

void
Channel::useExpress(bool wanted)
{
    if (wanted == std::exchange(onExpress, wanted)) {
        return;
    }
    if (wanted) {
        express.enter();
    } else {
        wakeBy(express.leave(rungBefore(), alarmAt));
    }
}

/** A host switches its log on and off without telling the model. */
inline void
Channel::followLog()
{
    if (log) {
        useExpress(expressFits && !log->enabled());
    }
}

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
    traffic.enqueue(transaction);
}

void
Channel::dispatch()
{
    if (needsDispatch()) {
        act();
    }
}

/** Returns when the channel must next act, or Never. */
inline Time
Channel::arbitrate(Time now)
{
    if (onExpress) {
        return express.arbitrate(now);
    }
    const Time next = arbiter.arbitrate(now);
    if (const Time round = arbiter.takeIdleRound(); round != Never) {
        // An idle round yields to whatever else happens at its instant.
        scheduleLast(round, 0);
    }
    return next;
}

Time
Channel::ring(Time now)
{
    followLog();
    if (onExpress) {
        express.settle(now, rungBefore());
        express.takeSignal(now);
    } else {
        arbiter.settle(now);
        arbiter.takeSignal(now);
    }
    if (!traffic.finished.empty()) {
        report();
    }
    return alarmAt = arbitrate(now);
}

/** As ring(), but between alarms, so it takes no signal and reports none. */
void
Channel::act()
{
    followLog();
    // An alarm that is due must still ring, to do those two things.
    const bool due = alarmAt == now();
    if (onExpress) {
        express.settle(now(), rungBefore());
    } else {
        arbiter.settle(now());
    }
    const Time next = arbitrate(now());
    if (!due && next != alarmAt) {
        wakeAt(next);
    }
}

/** The channel's only event besides its alarm: an idle round is due. */
void
Channel::handle(uint8_t, uint32_t)
{
    arbiter.settle(now());
    arbiter.startIdleRound(now());
    if (!traffic.finished.empty()) {
        report();
    }
    wakeAt(arbitrate(now()));
}

void
Channel::report()
{
    reporting = true;
    Transaction *next = &traffic.finished.front();
    traffic.finished.clear();
    while (next) {
        Transaction &done = *std::exchange(next, next->sibling);
        lastFinished = done.finished;
        GEMFLASH_LOG(log, "finish %s on die %u", nameOf(done.kind), done.die);
        ++reported;
        sink->finished(done);
    }
    reporting = false;
}

void
Channel::updateDies()
{
    if (onExpress) {
        wakeBy(express.catchUp(rungBefore(), alarmAt));
    }
}

/** Also counts the idle rounds of status reads that had no events. */
void
Channel::updateStats()
{
    updateDies();
    if (sink && traffic.monitor.scheme.periodic() && !reporting) {
        act();
    }
}

double
Channel::idleTime() const
{
    const ChannelStats &stats = traffic.bus.stats;
    const Time elapsed = sink ? now() - statsSince : 0;
    const Time used = stats.dataTime.value() + stats.commandTime.value() +
                      stats.statusTime.value();
    return double(elapsed - std::min(elapsed, used));
}

uint64_t
Channel::bytesProgrammed()
{
    updateDies();
    uint64_t bytes = 0;
    for (Die *die : dies) {
        bytes += die->stats().programs.value() * die->settings().page_size;
    }
    return bytes;
}

Readings
Channel::readings()
{
    updateStats();
    Readings all;
    traffic.bus.stats.read(all);
    return all;
}

void
Channel::readAll(Readings &into, const std::string &prefix)
{
    updateStats();
    traffic.bus.stats.read(into, prefix);
    for (size_t i = 0; i < dies.size(); ++i) {
        dies[i]->stats().read(into, format("%sdie%zu.", prefix.c_str(), i));
    }
}

void
Channel::resetStats()
{
    updateStats();
    traffic.bus.stats.reset();
    statsSince = sink ? now() : 0;
}

void
Channel::resetAll()
{
    resetStats();
    for (uint32_t i = 0; i < dieCount(); ++i) {
        die(i).resetStats();
    }
}

} // namespace gemflash
