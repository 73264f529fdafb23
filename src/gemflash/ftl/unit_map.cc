#include "gemflash/ftl/unit_map.hh"

namespace gemflash
{

void
UnitMap::allocate()
{
    array = PackedArray(layout.units, layout.slots);
    array.useHugePages();
}

void
UnitMap::becomeArray()
{
    if (array.allocated()) {
        return;
    }
    allocate();
    for (Unit unit; filled && unit.value < layout.units; unit = unit + 1) {
        array.set(unit.value, stripe.slotOf(unit).value + 1);
    }
    changes.forEach(
        [this](uint64_t unit, uint64_t entry) { array.set(unit, entry); });
    changes = {};
}

void
UnitMap::visit(Archive &archive)
{
    bool isArray = array.allocated();
    archive(filled, isArray, changes);
    if (archive.loading()) {
        array = {};
    }
    if (isArray) {
        if (archive.loading()) {
            allocate();
        }
        array.visit(archive, 0, layout.units);
    }
}

} // namespace gemflash
