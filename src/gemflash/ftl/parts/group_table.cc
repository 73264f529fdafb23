#include "gemflash/ftl/parts/group_table.hh"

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
    archive(groups, victims, unitsWritten);
}

} // namespace gemflash
