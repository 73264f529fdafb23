// Which group a die collects next, and what becomes of it.

#include <algorithm>

#include "gemflash/ftl/space.hh"

namespace gemflash
{

using State = Group::State;

void
Space::noteNeed(uint32_t die)
{
    DieSpace &own = dies[die];
    if (!own.listed && !own.collecting &&
        (own.free.size() <= layout.reserve || !own.toMove.empty())) {
        own.listed = true;
        needy.push_back(die);
    }
}

bool
Space::reclaim(uint32_t group)
{
    const uint32_t die = layout.dieOf(group);
    std::vector<uint32_t> &toMove = dies[die].toMove;
    settle();
    if (groups[group].state != State::Closed || layout.isSlc(group) ||
        std::find(toMove.begin(), toMove.end(), group) != toMove.end()) {
        return false;
    }
    ++stats.reclaims;
    toMove.push_back(group);
    noteNeed(die);
    return true;
}

const std::vector<uint32_t> &
Space::needyDies()
{
    const auto served = [this](uint32_t die) {
        DieSpace &own = dies[die];
        own.listed = !own.collecting && (own.free.size() <= layout.reserve ||
                                         !own.toMove.empty());
        return !own.listed;
    };
    needy.erase(std::remove_if(needy.begin(), needy.end(), served),
                needy.end());
    return needy;
}

bool
Space::fitsOpenGroup(uint32_t die, uint32_t group) const
{
    const uint32_t open = dies[die].open[size_t(Stream::Collection)];
    return groups[group].valid <=
           (open == NoIndex ? 0 : layout.normal.slots - groups[open].used);
}

uint32_t
Space::chooseToMove(uint32_t die)
{
    const DieSpace &own = dies[die];
    // Such moves gain nothing, so a die short of room does them by turns.
    if (own.toMove.empty() ||
        (own.movedLast && own.free.size() <= layout.reserve &&
         !index.candidates(die).empty())) {
        return NoIndex;
    }
    const uint32_t group = own.toMove.front();
    // A failed group does not give back the free one that it uses.
    const size_t needed = groups[group].badPlanes ? 2 : 1;
    return own.free.size() >= needed || fitsOpenGroup(die, group) ? group
                                                                  : NoIndex;
}

uint32_t
Space::chooseForGain(uint32_t die)
{
    const std::vector<uint32_t> &candidates = index.candidates(die);
    if (candidates.empty()) {
        return NoIndex;
    }
    if (dies[die].free.empty()) {
        const uint32_t cheapest = candidates[index.cheapest(die)];
        return fitsOpenGroup(die, cheapest) ? cheapest : NoIndex;
    }
    const size_t chosen = policy->choose(
        {index, groups, die, layout.normal.slots, unitsWritten, random});
    if (chosen >= candidates.size()) {
        throw RunError(format("the victim policy chose number %zu, of %zu "
                              "candidates",
                              chosen, candidates.size()));
    }
    return candidates[chosen];
}

uint32_t
Space::takeVictim(uint32_t die, bool hostIdle)
{
    DieSpace &own = dies[die];
    if (own.collecting) {
        return NoIndex;
    }
    settle();
    const bool pressed = own.free.size() <= layout.reserve;
    uint32_t id = chooseToMove(die);
    own.movedLast = id != NoIndex;
    if (own.movedLast) {
        ++stats.forcedMoves;
    } else if (!pressed && hostIdle && !own.toFold.empty()) {
        id = own.toFold.front();
        own.toFold.erase(own.toFold.begin());
        own.folding = true;
        ++stats.folds;
    } else if (pressed ||
               (hostIdle &&
                own.free.size() <= layout.reserve + settings.gc_idle_blocks)) {
        id = chooseForGain(die);
    }
    if (id == NoIndex) {
        return id;
    }
    if (!own.folding) {
        index.remove(id, groups[id].valid);
        own.toMove.erase(std::remove(own.toMove.begin(), own.toMove.end(), id),
                         own.toMove.end());
    }
    groups[id].state = State::Victim;
    own.collecting = true;
    stats.backgroundCollections += hostIdle && !pressed;
    stats.victimUnits += groups[id].valid;
    return id;
}

void
Space::returnVictim(uint32_t group)
{
    const uint32_t die = layout.dieOf(group);
    dies[die].collecting = dies[die].folding = false;
    close(group);
    noteNeed(die);
}

void
Space::release(uint32_t id, bool retire)
{
    const uint32_t die = layout.dieOf(id);
    DieSpace &own = dies[die];
    const bool slc = layout.isSlc(id);
    settle();
    GEMFLASH_CHECK(groups[id].valid == 0);
    const uint32_t erases = groups[id].erases + 1;
    groups[id] = {};
    groups[id].erases = erases;
    own.collecting = own.folding = false;
    ++stats.collections;
    if (retire) {
        groups[id].state = State::Retired;
        goodGroups -= !slc;
        damaged = true;
    } else {
        (slc ? own.freeSlc : own.free).push_back(id);
    }
    if (movesColdData && !slc) {
        watchWear(id);
    }
    noteNeed(die);
}

void
Space::watchWear(uint32_t erased)
{
    const uint32_t die = layout.dieOf(erased);
    DieSpace &own = dies[die];
    const auto tooFar = [&](uint32_t erases) {
        return groups[erased].erases > erases + settings.wear_spread;
    };
    if (!tooFar(own.leastErases) || !own.toMove.empty()) {
        return;
    }
    uint32_t coldest = NoIndex;
    own.leastErases = groups[erased].erases;
    for (uint32_t id = die * layout.groupsPerDie + layout.slcGroups;
         id < (die + 1) * layout.groupsPerDie; ++id) {
        const Group &group = groups[id];
        if (group.state != State::Retired) {
            own.leastErases = std::min(own.leastErases, group.erases);
        }
        if (group.state == State::Closed &&
            (coldest == NoIndex || group.erases < groups[coldest].erases)) {
            coldest = id;
        }
    }
    if (coldest != NoIndex && tooFar(groups[coldest].erases)) {
        ++stats.wearMoves;
        own.toMove.push_back(coldest);
    }
}

} // namespace gemflash
