#include "gemflash/ftl/parts/capacity.hh"

#include <algorithm>
#include <numeric>

#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/parts/handle_separation.hh"
#include "gemflash/ftl/parts/separator.hh"
#include "gemflash/nand/page_times.hh"

namespace gemflash
{
namespace
{

uint64_t
inHostBlocks(const Geometry &geometry, uint64_t units)
{
    return units -
           units % (HostBlock / std::gcd(HostBlock, geometry.unitBytes));
}

uint64_t
capacityAt(const Geometry &geometry, double overProvisioning)
{
    // Parity is neither capacity nor spare.
    const uint64_t physicalUnits = geometry.physicalBytes() /
                                   geometry.unitBytes / geometry.stripeDies *
                                   geometry.dataDies;
    // The nudge keeps 1280 / 1.28 from rounding down to 999.
    const auto units =
        uint64_t(double(physicalUnits) / (1 + overProvisioning) * (1 + 1e-15));
    return inHostBlocks(geometry, units);
}

/** Shares out the domains as tenants.dies says, and `units` with them. */
std::vector<DieSet>
dieSetsFor(const FtlSetup &setup, uint64_t units)
{
    const Geometry &geometry = setup.geometry;
    std::vector<uint32_t> counts = setup.settings.tenant_dies;
    if (counts.empty()) {
        counts = {geometry.dies};
    }
    if (const uint64_t sum =
            std::accumulate(counts.begin(), counts.end(), 0UL);
        sum != geometry.dies) {
        refuseSetting("tenants.dies",
                      format("these add up to %lu; share out all %u dies", sum,
                             geometry.dies));
    }
    std::vector<DieSet> sets;
    DieSet set{};
    for (const uint32_t dies : counts) {
        if (dies % geometry.stripeDies != 0) {
            refuseSetting(
                "tenants.dies",
                format("a group spans %u dies, so %u cannot be set apart; "
                       "give ftl.stripe_dies a divisor of each count",
                       uint32_t(geometry.stripeDies), dies));
        }
        const auto share = uint64_t(Wide(units) * dies / geometry.dies);
        set = {set.endDomain, set.endDomain + dies / geometry.stripeDies,
               set.endUnit, set.endUnit + inHostBlocks(geometry, share)};
        sets.push_back(set);
    }
    sets.back().endUnit = {units};
    return sets;
}

/** The fewest good groups with which the set holds its units and collects. */
uint64_t
groupsToHold(const Geometry &geometry, const FtlPlan &plan, const DieSet &set)
{
    // When a stream finds no room, all groups are closed but the reserve and
    // the other streams' open ones. Unless every closed group has `noGain`
    // valid units, one has a whole word line to gain.
    const uint32_t noGain = gainlessUnits(geometry);
    return uint64_t(set.domains()) *
               (plan.reserve + plan.hostStreams + plan.movingStreams - 1) +
           (set.endUnit - set.firstUnit) / noGain + 1;
}

/** Errs on the fast side, as pacing can only slow the host further. */
void
estimateSlotTimes(const FtlSetup &setup, FtlPlan &plan)
{
    const Geometry &geometry = setup.geometry;
    const PageTimes times(setup.die);
    const auto mean = [](const std::vector<Time> &all) {
        return std::accumulate(all.begin(), all.end(), 0.0) /
               double(all.size());
    };
    const double row = geometry.normal.row;
    const double load =
        row * geometry.unitBytes * double(Second) / double(setup.channel.rate);
    const double commands = setup.channel.multi_plane ? 1 : geometry.planes;
    const auto perSlot = [&](double arrayTime) {
        return std::max((commands * arrayTime + load) / geometry.dies,
                        load / geometry.channels) /
               row;
    };
    plan.programTime = perSlot(mean(times.programs)) * geometry.stripeDies /
                       geometry.dataDies;
    // Part of a read overlaps with those of other planes.
    constexpr double Unshared = 0.75;
    plan.readTime =
        Unshared * perSlot(mean(times.reads) * geometry.normal.wordLinePages);
}

} // namespace

double
pacingMark(const Geometry &geometry, const FtlPlan &plan, uint64_t goodGroups)
{
    // When a stream needs a group, up to a group of the free space is in each
    // other stream's open one, and in the victim.
    const double streams = plan.hostStreams + plan.movingStreams;
    const double wanted = plan.reserve + streams + PacingMargin;
    // Victims would gain next to nothing if less of the data were dead.
    constexpr double LeastDead = 0.02;
    const double needed =
        (1 + LeastDead) * double(plan.units) / double(geometry.normal.slots);
    return std::clamp((double(goodGroups) - needed) / geometry.domains,
                      plan.reserve + streams / 2, wanted);
}

uint32_t
reserveOf(const FtlSetup &setup)
{
    // A failure can cost the group that collection is filling.
    const bool canFail =
        setup.die.program_fail_rate + setup.die.erase_fail_rate > 0;
    return std::max(setup.settings.gc_free_blocks, canFail ? 2U : 1U);
}

uint64_t
hostUnitsFor(const FtlSetup &setup,
             const std::function<bool(uint64_t hostUnits)> &fits)
{
    const Geometry &geometry = setup.geometry;
    const uint32_t leastBlocks =
        setup.die.bad_blocks + geometry.slcGroups + reserveOf(setup) + 2;
    if (geometry.blocksPerPlane < leastBlocks) {
        refuseSetting("geometry.blocks",
                      format("%u blocks a plane leave collection no room; use "
                             "at least %u",
                             geometry.blocksPerPlane, leastBlocks));
    }
    const double given = setup.settings.over_provisioning;
    const uint64_t hostUnits = capacityAt(geometry, given);
    if (fits(hostUnits) && hostUnits > 0) {
        return hostUnits;
    }
    // Bisection finds the least value that works, in steps of 0.0001.
    uint32_t refused = 0;
    uint32_t accepted = 1000000;
    while (accepted - refused > 1) {
        const uint32_t middle = (refused + accepted) / 2;
        (fits(capacityAt(geometry, middle / 1e4)) ? accepted : refused) =
            middle;
    }
    const uint64_t most = capacityAt(geometry, accepted / 1e4);
    if (hostUnits > 0 && fits(most) && most > 0) {
        refuseSetting("ftl.over_provisioning",
                      format("%g leaves too little spare for collection; "
                             "use at least %.4f, or more blocks",
                             given, accepted / 1e4));
    }
    refuseSetting("geometry.blocks",
                  "the drive would have no room for data; use more blocks "
                  "or pages, or less ftl.over_provisioning");
}

FtlPlan
planForCollection(const FtlSetup &setup, uint32_t entriesPerMapUnit)
{
    const Geometry &geometry = setup.geometry;
    const bool paced =
        Chosen<PacingPolicy>("ftl.pacing", setup.settings.pacing,
                             setup.settings.texts())
            .ask<&PacingPolicy::paces>();
    FtlPlan plan;
    const auto holds = [&](uint64_t hostUnits) {
        plan.units =
            hostUnits +
            (entriesPerMapUnit ? divideUp(hostUnits, entriesPerMapUnit) : 0);
        plan.sets = dieSetsFor(setup, plan.units);
        return std::all_of(plan.sets.begin(), plan.sets.end(),
                           [&](const DieSet &set) {
                               return groupsToHold(geometry, plan, set) <=
                                      geometry.normalGroups() /
                                          geometry.domains * set.domains();
                           });
    };
    if (setup.settings.fdp_handles > 0) {
        HandleSeparation::plan(setup, plan);
    } else {
        Separator::planStreams(setup.settings, plan);
    }
    plan.reserve = reserveOf(setup);
    plan.hostUnits = hostUnitsFor(setup, holds);
    holds(plan.hostUnits);
    // Without pacing, a domain's open groups are half full on average.
    const double unused =
        paced ? pacingMark(geometry, plan, geometry.normalGroups())
              : plan.reserve + (plan.hostStreams + plan.movingStreams) / 2.0;
    plan.workingSlots =
        uint64_t((geometry.normalGroups() - geometry.domains * unused) *
                 geometry.normal.slots);
    plan.thresholdSlots =
        setup.settings.gc_threshold *
        std::max(0.0, double(plan.workingSlots) - double(plan.units)) /
        geometry.domains;
    estimateSlotTimes(setup, plan);

    plan.map.bytes = plan.hostUnits * plan.map.entryBytes;
    return plan;
}

uint64_t
groupsToHold(const Geometry &geometry, const FtlPlan &plan)
{
    uint64_t groups = 0;
    for (const DieSet &set : plan.sets) {
        groups += groupsToHold(geometry, plan, set);
    }
    return groups;
}

DriveHealth
healthWith(const Geometry &geometry, uint64_t good, uint64_t needed)
{
    const uint64_t all = geometry.normalGroups();
    if (good == all) {
        return {};
    }
    return {good > needed ? double(good - needed) / double(all - needed) : 0,
            false};
}

} // namespace gemflash
