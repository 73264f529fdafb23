#include "gemflash/ftl/parts/group_table.hh"

#include <algorithm>

namespace gemflash
{

GroupTable::GroupTable(const Geometry &shape)
    : geometry(shape), groups(shape.groups()), victims(shape)
{}

void
GroupTable::startFilled(const std::vector<uint64_t> &unitsByDomain)
{
    const uint32_t slots = geometry.normal.slots;
    std::vector<FormulaLists::Run> runs;
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        const uint32_t first = geometry.firstNormalGroup(domain);
        runs.push_back(
            {first, first + uint32_t(unitsByDomain[domain] / slots)});
    }
    Group full;
    full.valid = full.used = slots;
    full.state = Group::State::Closed;
    full.byFormula = true;
    groups.define([this, runs, full](uint32_t id) {
        const FormulaLists::Run run = runs[geometry.domainOf(id)];
        return id >= run.first && id < run.end ? full : Group{};
    });
    victims.startWith(runs);
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        if (const uint32_t rest = unitsByDomain[domain] % slots) {
            fillLastGroup(runs[domain].end, rest);
        }
    }
}

void
GroupTable::fillLastGroup(uint32_t id, uint32_t units)
{
    const GroupShape &shape = geometry.normal;
    Group &group = groups[id];
    group.valid = units;
    group.used = divideUp(units, shape.wordLine) * shape.wordLine;
    group.state = Group::State::Open;
    if (group.used == shape.slots) {
        group.byFormula = true;
        applyClosing(id);
    }
}

void
GroupTable::makeDense()
{
    groups.makeDense();
    victims.makeDense();
}

void
GroupTable::forgetWear()
{
    groups.forEachKept([](Group &group) { group.erases = 0; });
}

uint64_t
GroupTable::validUnits()
{
    settle();
    uint64_t total = 0;
    for (uint32_t id = 0; id < groups.size(); ++id) {
        total += groups.peek(id).valid;
    }
    return total;
}

void
GroupTable::close(uint32_t id)
{
    groups[id].closedAt = unitsWritten;
    closings.push_back({uint32_t(vacated.size()), id});
}

void
GroupTable::makeVictim(uint32_t id)
{
    settle();
    if (!geometry.isSlc(id)) {
        victims.remove(id, groups[id].valid);
    }
    groups[id].state = Group::State::Victim;
}

void
GroupTable::erased(uint32_t id, bool retire)
{
    settle();
    Group fresh;
    fresh.erases = groups[id].erases + 1;
    fresh.state = retire ? Group::State::Retired : Group::State::Free;
    groups[id] = fresh;
    badBlocks.erase(
        std::remove_if(badBlocks.begin(), badBlocks.end(),
                       [id](BadBlock one) { return one.group == id; }),
        badBlocks.end());
}

void
GroupTable::markBad(uint32_t id, uint32_t lane)
{
    groups[id].badPlanes |= uint64_t(1) << lane % geometry.planes;
    const auto same = [=](BadBlock one) {
        return one.group == id && one.lane == lane;
    };
    if (geometry.isStriped() &&
        std::none_of(badBlocks.begin(), badBlocks.end(), same)) {
        badBlocks.push_back({id, lane});
    }
}

std::vector<uint32_t>
GroupTable::badLanes(uint32_t id) const
{
    std::vector<uint32_t> lanes;
    for (const BadBlock one : badBlocks) {
        if (one.group == id) {
            lanes.push_back(one.lane);
        }
    }
    for (uint64_t planes = geometry.isStriped() ? 0 : groups[id].badPlanes;
         planes != 0; planes &= planes - 1) {
        lanes.push_back(__builtin_ctzll(planes));
    }
    return lanes;
}

void
GroupTable::loseUnits(uint32_t id, uint32_t units)
{
    settle();
    Group &group = groups[id];
    if (group.state == Group::State::Closed && !geometry.isSlc(id)) {
        victims.recount(id, group.valid, group.valid - units);
    }
    group.valid -= units;
}

void
GroupTable::applyBacklog()
{
    // Prefetch the group 24 entries ahead, as its line is rarely cached. At 12
    // ahead that has arrived, and tells which list neighbours to prefetch.
    constexpr size_t Lead = 24;
    if (!geometry.isHuge()) {
        makeDense();
    }
    const uint32_t *const ids = vacated.data();
    const size_t count = vacated.size();
    size_t at = 0;
    const auto applyUntil = [&](size_t end) {
        for (; at < end; ++at) {
            if (at + Lead < count) {
                prefetch(ids[at + Lead]);
                const uint32_t nearer = ids[at + Lead / 2];
                victims.prefetchMore(nearer, groups[nearer].valid);
            }
            applyLoss(ids[at]);
        }
    };
    for (const Closing &closing : closings) {
        applyUntil(closing.after);
        applyClosing(closing.group);
    }
    applyUntil(count);
    closings.clear();
    vacated.clear();
}

inline void
GroupTable::applyLoss(uint32_t id)
{
    Group &group = groups[id];
    --group.valid;
    if (group.state == Group::State::Closed && !geometry.isSlc(id)) {
        victims.lowered(id, group.valid);
    }
}

void
GroupTable::applyClosing(uint32_t id)
{
    groups[id].state = Group::State::Closed;
    if (!geometry.isSlc(id)) {
        victims.add(id, groups[id].valid);
    }
}

void
GroupTable::visit(Archive &archive)
{
    settle();
    archive(groups, victims, unitsWritten, badBlocks);
}

} // namespace gemflash
