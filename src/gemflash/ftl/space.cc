// Allocation and the map. Choosing victims is in space_victims.cc.

#include "gemflash/ftl/space.hh"

#include <algorithm>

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
      reverse(shape.slots, shape.units),
      groups(size_t(shape.dies) * shape.groupsPerDie), dies(shape.dies),
      index(shape), random(seed, Purpose::Victim),
      goodGroups(uint64_t(shape.dies) * (shape.groupsPerDie - shape.slcGroups))
{
    for (uint32_t group = 0; group < groups.size(); ++group) {
        DieSpace &own = dies[layout.dieOf(group)];
        (layout.isSlc(group) ? own.freeSlc : own.free).push_back(group);
    }
}

void
Space::fill()
{
    map.startFilled();
    for (uint32_t die = 0; die < dies.size(); ++die) {
        DieSpace &own = dies[die];
        size_t taken = 0;
        for (uint64_t left = filled.unitsOn(die, layout.units); left > 0;) {
            const uint32_t id = own.free[taken++];
            Group &group = groups[id];
            group.valid = std::min<uint64_t>(left, layout.normal.slots);
            group.used = divideUp(group.valid, layout.normal.wordLine) *
                         layout.normal.wordLine;
            left -= group.valid;
            if (group.used == layout.normal.slots) {
                group.byFormula = true;
                close(id);
                continue;
            }
            group.state = State::Open;
            own.open[size_t(Stream::Host)] = id;
            for (uint32_t offset = 0; offset < group.valid; ++offset) {
                const Slot slot = layout.slotAt(id, offset);
                label(slot, filled.unitAt(slot));
            }
        }
        own.free.erase(own.free.begin(), own.free.begin() + taken);
        noteNeed(die);
    }
}

void
Space::expectManyWrites()
{
    map.becomeArray();
    reverse.useHugePages();
}

void
Space::forgetWear()
{
    for (Group &group : groups) {
        group.erases = 0;
    }
    for (DieSpace &own : dies) {
        own.leastErases = 0;
    }
}

bool
Space::anyAccepts() const
{
    for (uint32_t die = 0; die < dies.size(); ++die) {
        if (accepts(die)) {
            return true;
        }
    }
    return false;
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
    if (leastWornFirst) {
        taken = std::min_element(
            pool.begin(), pool.end(), [this](uint32_t one, uint32_t other) {
                return groups[one].erases < groups[other].erases;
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
    const Extent extent{open, group.used,
                        uint32_t(divideUp(units, shape.wordLine)) *
                            shape.wordLine};
    group.used += extent.slots;
    group.programs += extent.slots / shape.wordLine;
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

Slot
Space::publish(Unit unit, Slot slot)
{
    const Slot old = map.get(unit);
    if (old == slot) {
        return old;
    }
    map.set(unit, slot);
    if (slot != Unmapped) {
        ++groups[layout.groupOf(slot)].valid;
    }
    if (old != Unmapped) {
        const uint32_t id = layout.groupOf(old);
        Group &group = groups[id];
        --group.valid;
        if (group.state == State::Closed && !layout.isSlc(id)) {
            index.lowered(id, group.valid);
        }
    }
    return old;
}

void
Space::programmed(uint32_t group)
{
    if (--groups[group].programs == 0 &&
        groups[group].state == State::Sealed) {
        close(group);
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
    Group &group = groups[id];
    const uint32_t die = layout.dieOf(id);
    group.state = State::Closed;
    group.closedAt = unitsWritten;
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
Space::validUnits() const
{
    uint64_t total = 0;
    for (const Group &group : groups) {
        total += group.valid;
    }
    return total;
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
    archive(filled, map, groups, dies, index, needy, random, unitsWritten,
            goodGroups, damaged);
    for (uint32_t id = 0; id < groups.size(); ++id) {
        if (!groups[id].byFormula) {
            reverse.visit(archive, layout.slotAt(id, 0).value,
                          groups[id].used);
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
