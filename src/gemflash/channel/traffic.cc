#include "gemflash/channel/traffic.hh"

namespace gemflash
{

Traffic::Traffic(const ChannelSettings &settings)
    : bus(settings), monitor(settings, bus),
      policy("channel.scheduler", settings.scheduler, settings.texts()),
      context{settings, policy, bus, finished}
{
    policy.showStats(bus.stats, "scheduler");
}

void
Traffic::start(const std::vector<Die *> &dies, bool trusted)
{
    const uint32_t perWay = context.settings.dies;
    bus.setFormat({dies.front()->settings(), perWay});
    size_t chainCount = 0;
    for (const Die *die : dies) {
        chainCount += Sequencer::chainsFor(die->settings());
    }
    // Chains and sequencers point at each other, so neither may move.
    chains = std::vector<Chain>(chainCount);
    sequencers.reserve(dies.size());
    Chain *next = chains.data();
    for (uint32_t i = 0; i < dies.size(); ++i) {
        Chain *first = next;
        for (; next < first + Sequencer::chainsFor(dies[i]->settings());
             ++next) {
            next->die = i;
            next->target = {dies[i], i / perWay, i % perWay};
        }
        sequencers.emplace_back(context, first, trusted);
    }
    const bool independentPlanes = chainCount > 2 * dies.size();
    monitor.start(perWay > 1 || independentPlanes, trusted);
}

void
Traffic::visitCheckpoint(Archive &archive)
{
    Time cursor = bus.cursor();
    archive(cursor, freeAt);
    bus.setCursor(cursor);
    for (Sequencer &sequencer : sequencers) {
        archive(sequencer);
        sequencer.die().cells().visitCheckpoint(archive);
    }
    if (archive.version() >= 2) {
        policy.visitState(archive);
    }
}

void
Traffic::startWork(Sequencer &sequencer, Time now)
{
    sequencer.listedToStart = false;
    do {
        Chain *chain = sequencer.startWork(now);
        if (!chain) {
            return;
        }
        route(*chain, {Need::Kind::Bus}, now);
    } while (sequencer.mayStartMore());
}

void
Traffic::seenReady(Chain &chain, Time now)
{
    // The write ended while its suspend command still waited for the bus.
    if (chain.step == Chain::Step::Suspend) {
        commands.remove(chain);
    }
    route(chain, chain.sequencer->ready(chain, now), now);
}

void
Traffic::grantCommand(Chain &chain, Time now)
{
    bus.select(now, chain.target);
    countWait(chain, now);
    const Need need = chain.sequencer->command(chain);
    freeAt = bus.cursor();
    route(chain, need, now);
    startWork(now);
}

} // namespace gemflash
