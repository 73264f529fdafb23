// A channel's wiring and statistics. Its arbitration is in channel.cc.

#include "gemflash/channel/channel.hh"

namespace gemflash
{

Channel::Channel(const ChannelSettings &given)
    : dieTotal(given.ways * given.dies), _settings(given), bus(_settings),
      monitor(_settings, bus, bus.stats),
      policy(Registry<SchedulingPolicy>::make("channel.scheduler",
                                              given.scheduler, given.texts())),
      dies(dieTotal)
{
    deriveStats();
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
    bus.channel = index;
    bus.setFormat({dies.front()->settings(), _settings.dies});
    size_t chainCount = 0;
    for (const Die *die : dies) {
        const uint32_t own = Sequencer::chainsFor(die->settings());
        chainCount += own;
        chainsPerDie = std::min(chainsPerDie, own);
    }
    chains = std::vector<Chain>(chainCount);
    std::vector<size_t> firstChains;
    for (uint32_t i = 0, id = 0; i < dies.size(); ++i) {
        dies[i]->start(events, seed, index * dies.size() + i, contents);
        firstChains.push_back(id);
        for (uint32_t n = Sequencer::chainsFor(dies[i]->settings()); n > 0;
             --n) {
            Chain &chain = chains[id++];
            chain.die = i;
            chain.target = {dies[i], i / _settings.dies, i % _settings.dies};
        }
    }
    // Cache operations work through the registers.
    trusted &= contents == Contents::Nothing && !_settings.cache_read &&
               !_settings.cache_program;
    express = trusted && !monitor.polls() && !monitor.scheme.sneaking &&
              !bus.trace && !log;
    sequencers.reserve(dies.size());
    for (const size_t first : firstChains) {
        sequencers.emplace_back(context, &chains[first], trusted);
    }
    monitor.start(_settings.dies > 1 || chains.size() > 2 * dies.size(),
                  trusted);
}

void
Channel::traceTo(BusTrace &trace)
{
    const DieSettings &shape = dies.front()->settings();
    leaveExpress();
    bus.trace = &trace;
    trace.describe(format("channel=%u ways=%u dies=%u planes=%u blocks=%u "
                          "pages=%u page_size=%lu",
                          bus.channel, _settings.ways, _settings.dies,
                          shape.planes, shape.blocks, shape.pages,
                          shape.page_size));
}

void
Channel::setLog(Log *to)
{
    leaveExpress();
    log = to;
}

void
Channel::visitCheckpoint(Archive &archive)
{
    Time cursor = bus.cursor();
    archive(cursor, freeAt);
    bus.skipTo(cursor);
    for (uint32_t i = 0; i < dies.size(); ++i) {
        sequencers[i].visit(archive);
        dies[i]->cells().visitCheckpoint(archive);
    }
}

void
Channel::deriveStats()
{
    bus.stats.derive("time.idle", StatUnit::Picosecond, "Nothing on the bus",
                     [this] {
                         const Time elapsed = sink ? now() - statsSince : 0;
                         const Time used = bus.stats.dataTime.value() +
                                           bus.stats.commandTime.value() +
                                           bus.stats.statusTime.value();
                         return double(elapsed - std::min(elapsed, used));
                     });
}

uint64_t
Channel::bytesProgrammed()
{
    if (express) {
        expressCatchUp();
    }
    uint64_t bytes = 0;
    for (Die *die : dies) {
        bytes += die->stats().programs.value() * die->settings().page_size;
    }
    return bytes;
}

Readings
Channel::readings()
{
    catchUp();
    Readings all;
    bus.stats.read(all);
    return all;
}

void
Channel::readAll(Readings &into, const std::string &prefix)
{
    catchUp();
    bus.stats.read(into, prefix);
    for (size_t i = 0; i < dies.size(); ++i) {
        dies[i]->stats().read(into, format("%sdie%zu.", prefix.c_str(), i));
    }
}

void
Channel::resetStats()
{
    catchUp();
    bus.stats.reset();
    statsSince = sink ? now() : 0;
}

} // namespace gemflash
