#include "gemflash/ftl/parts/pacer.hh"

#include <algorithm>

#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash
{

Pacer::Pacer(const FtlContext &context, GroupTable &table,
             const Allocator &space, uint32_t host, uint32_t collection)
    : geometry(context.geometry), plan(context.plan), groups(table),
      allocator(space), hostPoint(host), collectionPoint(collection),
      policyName(context.settings.pacing),
      policy(Registry<PacingPolicy>::make("ftl.pacing", policyName,
                                          context.settings.texts())),
      pacing(policy->paces()), domains(geometry.domains)
{
    for (Domain &own : domains) {
        own.gain = geometry.normal.slots;
        totalGain += own.gain;
    }
}

void
Pacer::beginVictim(uint32_t victim, bool forGain)
{
    Domain &own = domains[geometry.domainOf(victim)];
    own.victim = victim;
    own.validWhenTaken = groups[victim].valid;
    own.forGain = forGain;
    if (forGain) {
        totalGain -= own.gain;
        own.gain = geometry.normal.slots - own.validWhenTaken;
        totalGain += own.gain;
    }
}

int64_t
Pacer::roomAt(uint32_t domain, uint32_t point) const
{
    const uint32_t open = allocator.openGroup(domain, point);
    return open == NoIndex ? 0
                           : geometry.normal.slots - groups.slotsUsed(open);
}

int64_t
Pacer::freeSlots(uint32_t domain)
{
    const Domain &own = domains[domain];
    const int64_t slots = geometry.normal.slots;
    const int64_t room = int64_t(allocator.freeGroups(domain)) * slots +
                         roomAt(domain, hostPoint) +
                         roomAt(domain, collectionPoint);
    if (own.victim == NoIndex || geometry.isSlc(own.victim)) {
        return room;
    }
    const int64_t left = groups[own.victim].valid - own.moving;
    return room + slots - (left > 0 ? slots * left / own.validWhenTaken : 0);
}

Pressure
Pacer::pressureOf(double shortfall, double gain, uint32_t count) const
{
    const double slots = geometry.normal.slots;
    return {shortfall, PacingMargin * slots, gain / slots,
            plan.programTime + plan.readTime * (1 - gain / slots), count};
}

bool
Pacer::wantsCollection(uint32_t domain, double extra)
{
    Domain &own = domains[domain];
    const double mark = pacingMark(geometry, plan, allocator.goodGroups());
    totalShortfall -= own.shortfall;
    own.shortfall = int64_t(mark * geometry.normal.slots) - freeSlots(domain);
    totalShortfall += own.shortfall;
    return !allocator.hasRoom(domain, hostPoint) ||
           policy->collects(
               pressureOf(double(own.shortfall) + extra, own.gain, 1));
}

bool
Pacer::lags(uint32_t domain) const
{
    const Pressure mean = pressure();
    return double(domains[domain].shortfall) >
           std::max(mean.shortfall, 0.0) + mean.margin / 32;
}

Pressure
Pacer::pressure() const
{
    const double count = geometry.domains;
    return pressureOf(double(totalShortfall) / count,
                      double(totalGain) / count, geometry.domains);
}

void
Pacer::visit(Archive &archive)
{
    archive(domains, totalShortfall, totalGain);
}

void
Pacer::visitPolicy(Archive &archive)
{
    if (archive.version() >= 2) {
        archive.policySection(policyName,
                              [this](Archive &own) { policy->visit(own); });
    }
}

} // namespace gemflash
