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

void
Mapping::relocateAll(const Resident *first, uint32_t count, uint32_t victim,
                     uint32_t group, uint32_t offset)
{
    // Entries are one more than the slot.
    const uint64_t source = geometry.slotAt(victim, 0).value + 1;
    const uint64_t target = geometry.slotAt(group, offset).value + 1;
    map.withEntries([&](auto *entries) {
        reverse.withLabels(group, [&](auto *labels) {
            uint32_t moved = 0;
            for (uint32_t i = 0; i < count; ++i) {
                const auto [unit, from] = first[i];
                if (entries[unit.value] == source + from) {
                    entries[unit.value] = target + i;
                    labels[offset + i] = unit.value;
                    ++moved;
                }
            }
            groups.moveUnits(victim, group, moved);
        });
    });
}

void
Mapping::prefetchEntries(uint32_t group, uint32_t offset, uint32_t end) const
{
    if (!groups.byFormula(group)) {
        for (uint32_t at = offset; at < end; ++at) {
            map.prefetch(reverse.unitAt(group, at));
        }
    } else if (!map.isArray()) {
        // In an array, a fill's entries lie in order and need none.
        for (uint32_t at = offset; at < end; ++at) {
            map.prefetch(unitAt(group, at));
        }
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

uint64_t
Mapping::unmapRange(Unit first, Unit end)
{
    // Counting by group pays only for a range that has many units in each.
    constexpr uint64_t LeastUnits = 256;
    const uint64_t before = mapped;
    if (end - first <
        (map.isArray() ? LeastUnits * geometry.groups() : LeastUnits)) {
        for (Unit unit = first; unit < end; unit = unit + 1) {
            unmap(unit);
        }
    } else if (map.isArray()) {
        unmapInArray(first, end);
    } else {
        Unit from = first;
        for (const Unit changed : map.changedUnits(first, end)) {
            loseFilled(std::exchange(from, changed + 1), changed);
            unmap(changed);
        }
        loseFilled(from, end);
        map.forgetFill(first, end);
    }
    return before - mapped;
}

/** Counts as lost what the fill left of these units, none of them changed. */
void
Mapping::loseFilled(Unit first, Unit end)
{
    for (const auto &[from, to] : map.filledParts(first, end)) {
        mapped -= to - from;
        if (to - from <= order.turns()) {
            for (Unit unit = from; unit < to; unit = unit + 1) {
                groups.loseUnit(geometry.groupOf(order.slotOf(unit)));
            }
            continue;
        }
        // A fill leaves a range of units as one run of slots in each domain.
        for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
            const Slot base = order.firstSlot(domain);
            const Slot last = base + order.unitsOn(domain, to.value);
            for (Slot at = base + order.unitsOn(domain, from.value);
                 at < last;) {
                const uint32_t group = geometry.groupOf(at);
                const Slot next =
                    std::min(last, geometry.slotAt(group + 1, 0));
                groups.loseUnits(group, next - at);
                at = next;
            }
        }
    }
}

void
Mapping::unmapInArray(Unit first, Unit end)
{
    std::vector<uint32_t> lost(geometry.groups());
    for (Unit unit = first; unit < end; unit = unit + 1) {
        if (map.get(unit) != Unmapped) {
            ++lost[geometry.groupOf(map.exchange(unit, Unmapped))];
        }
    }
    for (uint32_t group = 0; group < lost.size(); ++group) {
        groups.loseUnits(group, lost[group]);
        mapped -= lost[group];
    }
}

void
Mapping::listValid(uint32_t group, uint32_t offset, uint32_t end,
                   std::vector<Resident> &into) const
{
    const Slot first = geometry.slotAt(group, 0);
    size_t kept = into.size();
    into.resize(kept + end - offset);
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
        prefetchEntries(group, offset, end);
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
