#include "gemflash/ftl/parts/mapping.hh"

namespace gemflash
{

void
Mapping::startFilled()
{
    map.startFilled();
    mapped = map.size();
    // A domain's last group takes more data, so the formula cannot serve it.
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        const uint64_t units = order.unitsOn(domain, mapped);
        const uint32_t last =
            geometry.firstNormalGroup(domain) + units / geometry.normal.slots;
        for (uint32_t at = 0; at < units % geometry.normal.slots; ++at) {
            const Slot slot = geometry.slotAt(last, at);
            reverse.label(last, slot, order.unitAt(slot));
        }
    }
}

void
Mapping::makeDense()
{
    map.becomeArray();
    reverse.useHugePages();
}

void
Mapping::publish(Unit unit, uint32_t group, Slot slot)
{
    reverse.label(group, slot, unit);
    groups.gainUnit(group);
    const Slot old = map.exchange(unit, slot);
    if (old == Unmapped) {
        ++mapped;
    } else {
        groups.loseUnit(geometry.groupOf(old));
    }
}

bool
Mapping::unmap(Unit unit)
{
    if (map.get(unit) == Unmapped) {
        return false;
    }
    --mapped;
    groups.loseUnit(geometry.groupOf(map.exchange(unit, Unmapped)));
    return true;
}

void
Mapping::listValid(uint32_t group, uint32_t offset,
                   std::vector<Resident> &into) const
{
    const uint32_t end = groups.slotsUsed(group);
    const Slot first = geometry.slotAt(group, 0);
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
    const uint32_t *const labels = reverse.narrowLabels(group);
    const uint32_t *const entries = map.narrowEntries();
    if (labels && entries && !groups.byFormula(group)) {
        // A short cut for two plain arrays. The loop has no branch, so the
        // processor overlaps the map's cache misses.
        sift([labels](uint32_t at) { return Unit{labels[at]}; },
             [entries](Slot slot, Unit unit) {
                 return entries[unit.value] == slot.value + 1;
             });
    } else {
        for (uint32_t at = offset; at < end; ++at) {
            map.prefetch(unitAt(group, at));
        }
        sift([&](uint32_t at) { return unitAt(group, at); },
             [this](Slot slot, Unit unit) { return holds(slot, unit); });
    }
    into.resize(kept);
}

void
Mapping::visitLabels(Archive &archive)
{
    for (uint32_t group = 0; group < geometry.groups(); ++group) {
        if (!groups.byFormula(group)) {
            reverse.visitGroup(archive, group, groups.slotsUsed(group));
        }
    }
    if (archive.loading()) {
        mapped = groups.validUnits();
    }
}

} // namespace gemflash
