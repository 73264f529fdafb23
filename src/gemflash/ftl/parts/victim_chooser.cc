#include "gemflash/ftl/parts/victim_chooser.hh"

#include <algorithm>

namespace gemflash
{

VictimChooser::VictimChooser(const FtlContext &context, GroupTable &table,
                             Allocator &space, Pacer &pace, Separator &streams,
                             FtlStats &counters)
    : settings(context.settings), geometry(context.geometry), groups(table),
      allocator(space), pacer(pace), stats(counters), separator(streams),
      thresholdSlots(context.plan.thresholdSlots),
      reserve(context.plan.reserve +
              uint32_t(thresholdSlots / geometry.normal.slots)),
      movesColdData(settings.wear_leveling == "static"),
      policy("ftl.gc", settings.gc, settings.texts()),
      random(context.options.seed, Purpose::Victim),
      wear(geometry, table, settings.wear_spread), domains(geometry.domains)
{
    if (context.options.victimPolicy) {
        policy.replaceWith(context.options.victimPolicy);
    }
    policy.showStats(stats, "gc");
    allocator.reportTo(*this);
}

bool
VictimChooser::wantsRoomWhileIdle(uint32_t domain) const
{
    if (!pacer.enabled()) {
        return allocator.freeGroups(domain) <=
               reserve + settings.gc_idle_blocks;
    }
    return pacer.wantsCollection(domain, thresholdSlots +
                                             double(settings.gc_idle_blocks) *
                                                 geometry.normal.slots);
}

/** Whether the victim is needed, or is in the way of another. */
bool
VictimChooser::isPressing(uint32_t domain, bool hostIdle) const
{
    const Domain &own = domains[domain];
    return isShort(domain) || !pacer.victimIsForGain(domain) ||
           !own.toMove.empty() ||
           (hostIdle && (!own.toFold.empty() || wantsRoomWhileIdle(domain)));
}

bool
VictimChooser::isNeedy(uint32_t domain) const
{
    const Domain &own = domains[domain];
    return !own.collecting && (isShort(domain) || !own.toMove.empty());
}

void
VictimChooser::noteNeed(uint32_t domain)
{
    if (!domains[domain].listed && isNeedy(domain)) {
        domains[domain].listed = true;
        needy.push_back(domain);
    }
}

void
VictimChooser::noteAllNeeds()
{
    for (uint32_t domain = 0; domain < domains.size(); ++domain) {
        noteNeed(domain);
    }
}

const std::vector<uint32_t> &
VictimChooser::needyDomains()
{
    const auto served = [this](uint32_t domain) {
        domains[domain].listed = isNeedy(domain);
        return !domains[domain].listed;
    };
    needy.erase(std::remove_if(needy.begin(), needy.end(), served),
                needy.end());
    return needy;
}

void
VictimChooser::groupClosed(uint32_t group)
{
    const uint32_t domain = geometry.domainOf(group);
    if (geometry.isSlc(group)) {
        domains[domain].toFold.push_back(group);
    } else if (groups.hasFailed(group)) {
        domains[domain].toMove.push_back(group);
        noteNeed(domain);
    }
}

bool
VictimChooser::reclaim(uint32_t group)
{
    const uint32_t domain = geometry.domainOf(group);
    std::vector<uint32_t> &toMove = domains[domain].toMove;
    if (groups[group].state != Group::State::Closed || geometry.isSlc(group) ||
        std::find(toMove.begin(), toMove.end(), group) != toMove.end()) {
        return false;
    }
    ++stats.reclaims;
    toMove.push_back(group);
    noteNeed(domain);
    return true;
}

bool
VictimChooser::fitsOpenGroup(uint32_t domain, uint32_t group)
{
    return groups[group].valid <=
           allocator.openRoom(domain, /*onlyForMoves=*/true);
}

uint32_t
VictimChooser::chooseToMove(uint32_t domain)
{
    const Domain &own = domains[domain];
    // Such a move gains no room, so a domain that is short of it alternates
    // them with victims that do.
    if (own.toMove.empty() || (own.movedLast && isShort(domain) &&
                               !groups.index().candidates(domain).empty())) {
        return NoIndex;
    }
    const uint32_t group = own.toMove.front();
    // A failed group does not give back the free one that its units fill.
    const size_t needed = groups.hasFailed(group) ? 2 : 1;
    return allocator.freeGroups(domain) >= needed ||
                   fitsOpenGroup(domain, group)
               ? group
               : NoIndex;
}

uint32_t
VictimChooser::chooseForGain(uint32_t domain)
{
    VictimIndex &index = groups.index();
    const std::vector<uint32_t> &candidates = index.candidates(domain);
    if (candidates.empty()) {
        return NoIndex;
    }
    if (allocator.freeGroups(domain) == 0) {
        const uint32_t cheapest = candidates[index.cheapest(domain)];
        return fitsOpenGroup(domain, cheapest) ? cheapest : NoIndex;
    }
    Candidates offered = groups.candidates(domain, random);
    separator.narrow(offered);
    const size_t chosen = policy.ask<&VictimPolicy::choose>(offered);
    if (chosen >= offered.size()) {
        policy.refuse(
            format("number %zu, of %zu candidates", chosen, offered.size()));
    }
    return (*offered.list)[chosen];
}

uint32_t
VictimChooser::take(uint32_t domain, bool hostIdle)
{
    Domain &own = domains[domain];
    if (own.collecting) {
        return NoIndex;
    }
    const bool pressed = isShort(domain);
    uint32_t victim = chooseToMove(domain);
    own.movedLast = victim != NoIndex;
    // A fold must not leave a paced host short, so its room is made first.
    const bool folds = !pressed && hostIdle && !own.toFold.empty();
    const bool clears = folds && pacer.enabled() &&
                        pacer.wantsCollection(domain, geometry.slc.slots) &&
                        !groups.index().candidates(domain).empty();
    const bool forGain = !own.movedLast && (clears || !folds);
    if (own.movedLast) {
        ++stats.forcedMoves;
    } else if (!forGain) {
        victim = own.toFold.front();
        own.toFold.erase(own.toFold.begin());
        // A fold fills a normal group, and frees only an SLC one.
        allocator.promiseGroup(domain, true);
        ++stats.folds;
    } else if (pressed || clears || (hostIdle && wantsRoomWhileIdle(domain))) {
        victim = chooseForGain(domain);
    }
    if (victim == NoIndex) {
        return NoIndex;
    }
    own.toMove.erase(std::remove(own.toMove.begin(), own.toMove.end(), victim),
                     own.toMove.end());
    own.collecting = true;
    groups.makeVictim(victim);
    pacer.beginVictim(victim, forGain);
    stats.backgroundCollections += hostIdle && !pressed;
    stats.victimUnits += groups[victim].valid;
    return victim;
}

void
VictimChooser::endCollecting(uint32_t domain)
{
    domains[domain].collecting = false;
    pacer.endVictim(domain);
    allocator.promiseGroup(domain, false);
}

void
VictimChooser::giveBack(uint32_t victim)
{
    const uint32_t domain = geometry.domainOf(victim);
    endCollecting(domain);
    groups.close(victim);
    groupClosed(victim);
    noteNeed(domain);
}

void
VictimChooser::finished(uint32_t victim)
{
    const uint32_t domain = geometry.domainOf(victim);
    std::vector<uint32_t> &toMove = domains[domain].toMove;
    endCollecting(domain);
    if (movesColdData && !geometry.isSlc(victim) && toMove.empty()) {
        if (const uint32_t cold = wear.laggingBehind(victim);
            cold != NoIndex) {
            ++stats.wearMoves;
            toMove.push_back(cold);
        }
    }
    noteNeed(domain);
}

void
VictimChooser::visit(Archive &archive)
{
    archive(domains, needy, wear, random);
    // With pacing, every write looks at its domain anyway.
    if (archive.loading() && !pacer.enabled()) {
        // The reserve is a setting, and may have been raised since the save.
        noteAllNeeds();
    }
}

} // namespace gemflash
