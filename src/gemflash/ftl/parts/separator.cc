#include "gemflash/ftl/parts/separator.hh"

#include "gemflash/ftl/parts/handle_separation.hh"

namespace gemflash
{

void
Separator::planStreams(const FtlSettings &settings, FtlPlan &plan)
{
    const Chosen<SeparationPolicy> asked("ftl.separation", settings.separation,
                                         settings.texts());
    plan.hostStreams = asked.ask<&SeparationPolicy::hostStreams>();
    plan.movingStreams = asked.ask<&SeparationPolicy::movingStreams>();
    if (std::min(plan.hostStreams, plan.movingStreams) == 0 ||
        uint64_t(plan.hostStreams) + plan.movingStreams >
            SeparationPolicy::MostStreams) {
        asked.refuse(format("%u streams for the host and %u for collection, "
                            "but needs one of each and may have %u in all",
                            plan.hostStreams, plan.movingStreams,
                            SeparationPolicy::MostStreams));
    }
    if (plan.movingStreams > 1 && settings.copyback) {
        refuseSetting("ftl.copyback",
                      "a page that stays in its die cannot be sorted into "
                      "streams; turn this off, or set ftl.separation to none");
    }
}

Separator::Separator(const FtlContext &context, const Mapping &maps,
                     GroupTable &table, FtlStats &stats)
    : plan(context.plan), geometry(context.geometry), mapping(maps),
      groups(table), policy("ftl.separation", context.settings.separation,
                            context.settings.texts()),
      streams{0, plan.hostStreams, 0}
{
    for (uint32_t stream = 0; stream < plan.hostStreams + plan.movingStreams;
         ++stream) {
        if (stream == 0 || stream == plan.hostStreams) {
            points.push_back(stream == 0 ? HostPoint : CollectionPoint);
        } else {
            points.push_back(streams.size());
            streams.push_back(stream);
        }
    }
    if (plan.placement.handles > 0) {
        policy.replaceWith(std::make_shared<HandleSeparation>(plan.placement));
    }
    policy.showStats(stats, "separation");
    policy.ask<&SeparationPolicy::start>(plan.units);
}

std::vector<WritePoint>
Separator::writePoints() const
{
    std::vector<WritePoint> all(streams.size(),
                                {plan.reserve, geometry.writesRows});
    for (uint32_t stream = plan.hostStreams; stream < points.size();
         ++stream) {
        all[points[stream]] = {0, /*writesRows=*/true, /*slc=*/false,
                               /*moves=*/true};
    }
    all[SlcPoint] = {0, geometry.writesRows, /*slc=*/true};
    return all;
}

uint32_t
Separator::streamOf(uint32_t group) const
{
    return streams[groups.writePointOf(group)];
}

uint32_t
Separator::choose(Placing data, uint32_t oldGroup)
{
    if (oldGroup != NoIndex) {
        data.stream = streamOf(oldGroup);
        data.age = groups.ageOf(oldGroup);
    }
    const uint32_t stream = policy.ask<&SeparationPolicy::choose>(data);
    const uint32_t first = data.moving ? plan.hostStreams : 0;
    const uint32_t end = data.moving ? points.size() : plan.hostStreams;
    if (stream < first || stream >= end) {
        policy.refuse(format("stream %u for unit %lu, but %s are %u to %u",
                             stream, data.unit.value,
                             data.moving ? "collection's" : "the host's",
                             first, end - 1));
    }
    return stream - first;
}

uint32_t
Separator::streamForHost(Unit unit, Issuer issuer)
{
    const Slot slot = mapping.slotOf(unit);
    return choose({unit, issuer},
                  slot == Unmapped ? NoIndex : geometry.groupOf(slot));
}

uint32_t
Separator::streamForMove(Unit unit, uint32_t victim)
{
    return choose({unit, DriveItself, /*moving=*/true}, victim);
}

void
Separator::keepRipe(Candidates &candidates)
{
    const std::vector<uint32_t> &all = *candidates.list;
    double most = 0;
    ripeness.resize(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
        ripeness[i] = policy.ask<&SeparationPolicy::ripeness>(streamOf(all[i]),
                                                              candidates[i]);
        if (!(ripeness[i] >= 0)) {
            policy.refuse(
                format("a ripeness of %g, but 0 is the least", ripeness[i]));
        }
        most = std::max(most, ripeness[i]);
    }
    narrowed.clear();
    for (size_t i = 0; i < all.size(); ++i) {
        if (ripeness[i] >= most / 2) {
            narrowed.push_back(all[i]);
        }
    }
    if (narrowed.size() < all.size()) {
        candidates.narrowTo(narrowed);
    }
}

void
Separator::visit(Archive &archive)
{
    uint32_t host = plan.hostStreams;
    uint32_t moving = plan.movingStreams;
    archive(host, moving);
    // Streams can be added, but the open groups of any would be orphaned.
    if (host + moving > 2 &&
        (host != plan.hostStreams || moving != plan.movingStreams)) {
        refuseSetting(
            plan.placement.handles > 0 ? "fdp.handles" : "ftl.separation",
            format(
                "the saved state has %u streams for the host and "
                "%u for collection; use the ftl.separation and fdp settings "
                "that it was saved with",
                host, moving));
    }
    policy.visitState(archive);
}

} // namespace gemflash
