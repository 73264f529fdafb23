#include "gemflash/ftl/parts/pacer.hh"

#include <algorithm>

#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash
{

Pacer::Pacer(const FtlContext &context, GroupTable &table,
             const Allocator &space, FtlStats &stats)
    : geometry(context.geometry), plan(context.plan), groups(table),
      allocator(space), domains(geometry.domains)
{
    for (const DieSet &dies : plan.sets) {
        const size_t set = sets.size();
        sets.push_back(
            {{"ftl.pacing", context.settings.pacing, context.settings.texts()},
             double(dies.domains()),
             double(geometry.domains) / dies.domains()});
        sets[set].policy.showStats(
            stats, set == 0 ? "pacing" : format("pacing_of_tenant%zu", set));
        for (uint32_t id = dies.firstDomain; id < dies.endDomain; ++id) {
            domains[id].set = set;
            domains[id].gain = geometry.normal.slots;
        }
    }
    pacing = sets[0].policy.ask<&PacingPolicy::paces>();
    addUpSets();
}

void
Pacer::addUpSets()
{
    for (Set &set : sets) {
        set.shortfall = set.gain = 0;
    }
    for (const Domain &own : domains) {
        sets[own.set].shortfall += own.shortfall;
        sets[own.set].gain += own.gain;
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
        sets[own.set].gain -= own.gain;
        own.gain = geometry.normal.slots - own.validWhenTaken;
        sets[own.set].gain += own.gain;
    }
}

int64_t
Pacer::freeSlots(uint32_t domain, uint32_t victimUnits) const
{
    const Domain &own = domains[domain];
    const int64_t slots = geometry.normal.slots;
    const int64_t room = int64_t(allocator.freeGroups(domain)) * slots +
                         int64_t(allocator.openRoom(domain));
    if (own.victim == NoIndex || geometry.isSlc(own.victim)) {
        return room;
    }
    const int64_t left = victimUnits - own.moving;
    return room + slots - (left > 0 ? slots * left / own.validWhenTaken : 0);
}

Pressure
Pacer::pressureOf(const Set &set, double shortfall, double gain) const
{
    const double slots = geometry.normal.slots;
    Pressure pressure{shortfall, PacingMargin * slots, gain / slots,
                      set.slowness * (plan.programTime +
                                      plan.readTime * (1 - gain / slots))};
    pressure.groupSlots = geometry.normal.slots;
    if (host) {
        pressure.requests = host->requests();
        pressure.idleFor = host->idleFor();
    }
    return pressure;
}

bool
Pacer::wantsCollection(uint32_t domain, double extra)
{
    Domain &own = domains[domain];
    Set &set = sets[own.set];
    const double mark = pacingMark(geometry, plan, allocator.goodGroups());
    const uint32_t left = own.victim == NoIndex ? 0 : groups[own.victim].valid;
    set.shortfall -= own.shortfall;
    own.shortfall =
        int64_t(mark * geometry.normal.slots) - freeSlots(domain, left);
    set.shortfall += own.shortfall;
    if (!allocator.hostHasRoom(domain)) {
        return true;
    }
    Pressure here = pressureOf(set, double(own.shortfall) + extra, own.gain);
    here.victimUnits = left;
    return set.policy.ask<&PacingPolicy::collects>(here);
}

bool
Pacer::lags(uint32_t domain) const
{
    const Set &set = sets[domains[domain].set];
    return double(domains[domain].shortfall) >
           std::max(double(set.shortfall) / set.domains, 0.0) +
               PacingMargin * geometry.normal.slots / 32;
}

bool
Pacer::isOverfull(uint32_t domain) const
{
    const Domain &own = domains[domain];
    const double fullness = double(plan.units) / double(plan.workingSlots);
    return own.victim == NoIndex ||
           own.validWhenTaken > fullness * geometry.normal.slots;
}

Pressure
Pacer::pressure(uint32_t set) const
{
    const Set &own = sets[set];
    Pressure mean = pressureOf(own, double(own.shortfall) / own.domains,
                               double(own.gain) / own.domains);
    mean.domains = uint32_t(own.domains);
    return mean;
}

Time
Pacer::admit(uint32_t set, Time now, uint64_t units, double backlog)
{
    constexpr Time LongestWait = 86400 * Second;
    Pressure drive = pressure(set);
    drive.backlog = backlog;
    const Time next =
        sets[set].policy.ask<&PacingPolicy::admit>(now, units, drive);
    if (next > now + LongestWait) {
        sets[set].policy.refuse(format(
            "to let the next write in at %lu ps, which is over a day away",
            next));
    }
    return next;
}

void
Pacer::visit(Archive &archive)
{
    archive(domains);
    addUpSets();
}

void
Pacer::visitPolicy(Archive &archive)
{
    for (size_t set = 0; archive.version() >= 2 && set < sets.size(); ++set) {
        sets[set].policy.visitState(archive);
    }
}

} // namespace gemflash
