#include "gemflash/ftl/parts/unit_map.hh"

namespace gemflash
{

void
UnitMap::allocate()
{
    array = PackedArray(unitCount, slotCount);
    array.useHugePages();
}

void
UnitMap::becomeArray()
{
    if (array.allocated()) {
        return;
    }
    allocate();
    for (const auto &[first, end] : filledParts({0}, {unitCount})) {
        for (Unit unit = first; unit < end; unit = unit + 1) {
            array.set(unit.value, order.slotOf(unit).value + 1);
        }
    }

    const auto copy = [this](uint64_t unit, uint64_t entry) {
        array.set(unit, entry);
    };
    std::exchange(changes, {}).forEach(copy);
    std::exchange(wideChanges, {}).forEach(copy);
}

void
UnitMap::expectChanges(uint64_t units)
{
    // A table is at least a quarter full, and gives way to the array at half
    // its size.
    const uint64_t most = arrayBytes / (8 * (wide ? 16 : 8));
    if (array.allocated()) {
        return;
    }
    if (wide) {
        wideChanges.reserve(std::min(units, most));
    } else {
        changes.reserve(std::min(units, most));
    }
}

std::vector<Unit>
UnitMap::changedUnits(Unit first, Unit end) const
{
    std::vector<Unit> found;
    const auto note = [&](uint64_t unit) { found.push_back({unit}); };
    changes.forEachKeyIn(first.value, end.value, note);
    wideChanges.forEachKeyIn(first.value, end.value, note);
    return found;
}

void
UnitMap::visit(Archive &archive)
{
    bool hasArray = isArray();
    // Files hold only the wide table.
    IndexMap<uint64_t> widened;
    widened.reserve(changes.size());
    changes.forEach(
        [&](uint64_t unit, uint64_t entry) { widened.set(unit, entry); });
    archive(filled, hasArray, wide ? wideChanges : widened);
    if (archive.version() >= 2) {
        archive(holes);
    }
    if (archive.loading()) {
        array = {};
        changes = {};
        changes.reserve(widened.size());
        widened.forEach([this](uint64_t unit, uint64_t entry) {
            changes.set(unit, entry);
        });
    }
    if (hasArray) {
        if (archive.loading()) {
            allocate();
        }
        array.visit(archive, 0, unitCount);
    }
}

} // namespace gemflash
