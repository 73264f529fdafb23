// Allocation and the map. Choosing victims is in space_victims.cc.

#include "gemflash/ftl/space.hh"

#include <algorithm>
#include <numeric>

namespace gemflash
{

using State = Group::State;

Space::Space(const FtlSettings &given, const Layout &shape, FtlStats &counters,
             std::shared_ptr<VictimPolicy> victims, uint64_t seed)
    : settings(given), layout(shape), stats(counters),
      policy(std::move(victims)),
      leastWornFirst(given.wear_leveling != "none"),
      movesColdData(given.wear_leveling == "static"),
      filled(shape, given.allocation_order), map(shape, filled),
      reverse(shape.slots + shape.dies * Skew, shape.units),
      groups(size_t(shape.dies) * shape.groupsPerDie), dies(shape.dies),
      index(shape), random(seed, Purpose::Victim),
      goodGroups(uint64_t(shape.dies) * (shape.groupsPerDie - shape.slcGroups))
{
    for (uint32_t die = 0; die < dies.size(); ++die) {
        DieSpace &own = dies[die];
        const uint32_t first = die * layout.groupsPerDie;
        own.freeSlc.resize(layout.slcGroups);
        own.free.resize(layout.groupsPerDie - layout.slcGroups);
        std::iota(own.freeSlc.begin(), own.freeSlc.end(), first);
        std::iota(own.free.begin(), own.free.end(), first + layout.slcGroups);
    }
}

void
Space::fill()
{
    map.startFilled();
    mapped = layout.units;
    std::vector<FormulaLists::Run> runs;
    for (uint32_t die = 0; die < dies.size(); ++die) {
        const uint32_t first = dies[die].free.front();
        runs.push_back({first, first + groupsFilled(die)});
    }
    Group full;
    full.valid = full.used = layout.normal.slots;
    full.state = State::Closed;
    full.byFormula = true;
    groups.define([this, runs, full](uint32_t id) {
        const FormulaLists::Run run = runs[layout.dieOf(id)];
        return id >= run.first && id < run.end ? full : Group{};
    });
    index.startWith(runs);
    for (uint32_t die = 0; die < dies.size(); ++die) {
        std::vector<uint32_t> &free = dies[die].free;
        const uint32_t rest =
            filled.unitsOn(die, layout.units) % layout.normal.slots;
        if (rest > 0) {
            fillLastGroup(runs[die].end, rest);
        }
        free.erase(free.begin(),
                   free.begin() + groupsFilled(die) + (rest > 0));
        free.shrink_to_fit();
        noteNeed(die);
    }
}

void
Space::fillLastGroup(uint32_t id, uint32_t units)
{
    Group &group = groups[id];
    group.valid = units;
    group.used =
        divideUp(units, layout.normal.wordLine) * layout.normal.wordLine;
    if (group.used == layout.normal.slots) {
        group.byFormula = true;
        listClosed(id);
        return;
    }
    group.state = State::Open;
    dies[layout.dieOf(id)].open[size_t(Stream::Host)] = id;
    for (uint32_t offset = 0; offset < units; ++offset) {
        const Slot slot = layout.slotAt(id, offset);
        label(layout.dieOf(id), slot, filled.unitAt(slot));
    }
}

void
Space::expectManyWrites()
{
    groups.makeDense();
    index.makeDense();
    map.becomeArray();
    reverse.useHugePages();
}

void
Space::forgetWear()
{
    groups.forEachKept([](Group &group) { group.erases = 0; });
    for (DieSpace &own : dies) {
        own.leastErases = 0;
    }
}

Extent
Space::peek(uint32_t die, Stream stream) const
{
    const DieSpace &own = dies[die];
    const bool slc = stream == Stream::Slc;
    const GroupShape &shape = slc ? layout.slc : layout.normal;
    const uint32_t open = own.open[size_t(stream)];
    if (open == NoIndex && (slc ? own.freeSlc : own.free).empty()) {
        return {};
    }
    const uint32_t offset = open == NoIndex ? 0 : groups[open].used;
    // A write ends with its row, so that the planes come back into step.
    return {open, offset,
            layout.writesRows || stream == Stream::Collection
                ? shape.row - offset % shape.row
                : shape.wordLine};
}

uint32_t
Space::takeFree(std::vector<uint32_t> &pool)
{
    auto taken = pool.begin();
    if (leastWornFirst && groups[*taken].erases > 0) {
        taken = std::min_element(
            pool.begin(), pool.end(), [this](uint32_t one, uint32_t other) {
                return groups.peek(one).erases < groups.peek(other).erases;
            });
    }
    const uint32_t group = *taken;
    pool.erase(taken);
    return group;
}

Extent
Space::allocate(uint32_t die, Stream stream, uint32_t units)
{
    DieSpace &own = dies[die];
    const bool slc = stream == Stream::Slc;
    uint32_t &open = own.open[size_t(stream)];
    if (open == NoIndex) {
        open = takeFree(slc ? own.freeSlc : own.free);
        groups[open].state = State::Open;
        noteNeed(die);
    }
    const GroupShape &shape = slc ? layout.slc : layout.normal;
    Group &group = groups[open];
    const uint32_t wordLines = (units + shape.wordLine - 1) / shape.wordLine;
    const Extent extent{open, group.used, wordLines * shape.wordLine};
    group.used += extent.slots;
    own.nextGroup = &group.used;
    own.nextLabel = layout.slotAt(open, group.used).value + die * Skew;
    group.programs += wordLines;
    stats.paddedUnits += extent.slots - units;
    stats.programmedBytes += uint64_t(extent.slots) * layout.unitBytes;
    if (group.used == shape.slots) {
        seal(open);
    }
    return extent;
}

void
Space::seal(uint32_t group)
{
    for (uint32_t &open : dies[layout.dieOf(group)].open) {
        if (open == group) {
            open = NoIndex;
            groups[group].state = State::Sealed;
        }
    }
}

bool
Space::unmap(Unit unit)
{
    if (map.get(unit) == Unmapped) {
        return false;
    }
    --mapped;
    vacate(map.exchange(unit, Unmapped));
    return true;
}

void
Space::publish(Unit unit, uint32_t group, Slot slot)
{
    ++groups[group].valid;
    const Slot old = map.exchange(unit, slot);
    if (old == Unmapped) {
        ++mapped;
    } else {
        vacate(old);
    }
}

inline void
Space::fetchGroup(uint32_t group) const
{
    groups.prefetch(group);
    index.prefetch(group);
}

inline void
Space::vacate(Slot slot)
{
    const uint32_t group = layout.groupOf(slot);
    fetchGroup(group);
    vacated.push_back(group);
    if (vacated.size() == MostVacancies) {
        catchUp();
    }
}

void
Space::catchUp()
{
    // So many on, the group is fetched; and half as many, its neighbours.
    constexpr size_t Lead = 24;
    if (!layout.isHuge()) {
        groups.makeDense();
        index.makeDense();
    }
    const uint32_t *const ids = vacated.data();
    const size_t count = vacated.size();
    size_t at = 0;
    const auto countUntil = [&](size_t end) {
        for (; at < end; ++at) {
            if (at + Lead < count) {
                fetchGroup(ids[at + Lead]);
                const uint32_t nearer = ids[at + Lead / 2];
                index.prefetchMore(nearer, groups[nearer].valid);
            }
            countVacancy(ids[at]);
        }
    };
    for (const Closing &closing : closings) {
        countUntil(closing.vacancies);
        listClosed(closing.group);
    }
    countUntil(count);
    closings.clear();
    vacated.clear();
}

inline void
Space::countVacancy(uint32_t id)
{
    Group &group = groups[id];
    --group.valid;
    if (group.state == State::Closed && !layout.isSlc(id)) {
        index.lowered(id, group.valid);
    }
}

void
Space::listValid(uint32_t group, uint32_t offset,
                 std::vector<Resident> &into) const
{
    const uint32_t end = groups[group].used;
    const Slot first = layout.slotAt(group, 0);
    into.resize(end - offset);
    size_t kept = 0;
    const auto sift = [&, all = into.data()](auto unitOf, auto isValid) {
        for (uint32_t at = offset; at < end; ++at) {
            const Unit unit = unitOf(at);
            all[kept].unit = unit;
            all[kept].offset = at;
            kept += isValid(first + at, unit);
        }
    };
    const uint32_t *const labels = reverse.narrow();
    const uint32_t *const entries = map.narrowEntries();
    if (labels && entries && !groups[group].byFormula) {
        // With so few steps and no branch, the cache misses overlap.
        sift([own = labels +
                    labelsOf(group)](uint32_t at) { return Unit{own[at]}; },
             [entries](Slot slot, Unit unit) {
                 return entries[unit.value] == slot.value + 1;
             });
    } else {
        for (uint32_t at = offset; at < end; ++at) {
            prefetch(unitAt(group, at));
        }
        sift([&](uint32_t at) { return unitAt(group, at); },
             [this](Slot slot, Unit unit) { return holds(slot, unit); });
    }
    into.resize(kept);
}

void
Space::programmed(uint32_t id, uint32_t wordLines)
{
    Group &group = groups[id];
    group.programs -= wordLines;
    if (group.state == State::Sealed && group.programs == 0) {
        close(id);
    }
}

void
Space::programFailed(uint32_t group, uint32_t plane)
{
    groups[group].badPlanes |= uint64_t(1) << plane;
    damaged = true;
    seal(group);
}

void
Space::close(uint32_t id)
{
    groups[id].closedAt = unitsWritten;
    closings.push_back({uint32_t(vacated.size()), id});
    // These two are then due to be moved.
    if (layout.isSlc(id) || groups[id].badPlanes) {
        catchUp();
    }
}

void
Space::listClosed(uint32_t id)
{
    Group &group = groups[id];
    const uint32_t die = layout.dieOf(id);
    group.state = State::Closed;
    if (layout.isSlc(id)) {
        dies[die].toFold.push_back(id);
        return;
    }
    index.add(id, group.valid);
    if (group.badPlanes) {
        dies[die].toMove.push_back(id);
        noteNeed(die);
    }
}

bool
Space::outOfSpares() const
{
    return layout.units > layout.unitsThatFit(goodGroups);
}

uint64_t
Space::freeGroups() const
{
    uint64_t total = 0;
    for (const DieSpace &own : dies) {
        total += own.free.size();
    }
    return total;
}

void
Space::visit(Archive &archive)
{
    settle();
    archive(filled, map, groups, dies, index, needy, random, unitsWritten,
            goodGroups, damaged);
    mapped = 0;
    for (uint32_t id = 0; id < groups.size(); ++id) {
        const Group group = groups.peek(id);
        mapped += group.valid;
        if (!group.byFormula) {
            reverse.visit(archive, labelsOf(id), group.used);
        }
    }
    for (uint32_t die = 0; archive.loading() && die < dies.size(); ++die) {
        // The reserve is a setting, and may have been raised.
        noteNeed(die);
    }
}

void
Space::visitPolicy(Archive &archive)
{
    archive.section(settings.gc, [this](Archive &own) { policy->visit(own); });
}

} // namespace gemflash
