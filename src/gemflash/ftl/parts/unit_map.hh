#pragma once

#include <utility>

#include "gemflash/core/index_map.hh"
#include "gemflash/core/packed_array.hh"
#include "gemflash/ftl/parts/unit_ranges.hh"
#include "gemflash/ftl/parts/write_order.hh"

namespace gemflash
{

/**
 * From unit to slot. It starts as a formula with a hash table of changes, so
 * a huge drive costs nothing, and becomes an array once that is smaller.
 */
class UnitMap
{
  public:
    UnitMap(uint64_t units, uint64_t slots, const WriteOrder &formula)
        : unitCount(units), slotCount(slots), order(formula),
          wide(slots >= NoIndex),
          arrayBytes(PackedArray::bytesFor(units, slots))
    {}

    void startFilled() { filled = true; }
    void becomeArray();
    /** About so many more units will change. */
    void expectChanges(uint64_t units);

    uint64_t size() const { return unitCount; }

    Slot get(Unit unit) const
    {
        // Entries are one more than the slot, so that zero is Unmapped.
        if (array.allocated()) {
            return {array.get(unit.value) - 1};
        }
        if (const uint32_t *changed = changes.find(unit.value)) {
            return {uint64_t(*changed) - 1};
        }
        if (const uint64_t *changed = wideChanges.find(unit.value)) {
            return {*changed - 1};
        }
        return slotByFill(unit);
    }

    /** Each slot plus one, where the map is such an array; else null. */
    const uint32_t *narrowEntries() const { return array.narrow(); }

    /** Calls `use` with the same in any width. The map must be an array. */
    template <class Use> void withEntries(Use use)
    {
        array.withEntries(0, use);
    }

    /** Returns the slot that the unit had. */
    Slot exchange(Unit unit, Slot slot)
    {
        if (array.allocated()) {
            const Slot old{array.get(unit.value) - 1};
            array.set(unit.value, slot.value + 1);
            return old;
        }
        return wide ? exchangeIn(wideChanges, unit, slot)
                    : exchangeIn(changes, unit, slot);
    }

    void prefetch(Unit unit) const
    {
        if (array.allocated()) {
            array.prefetch(unit.value);
        } else {
            changes.prefetch(unit.value);
            wideChanges.prefetch(unit.value);
        }
    }

    bool isArray() const { return array.allocated(); }

    // These three serve long trims, while it is no array.
    /** The units of the range that have left the formula, in order. */
    std::vector<Unit> changedUnits(Unit first, Unit end) const;
    /** The parts of the range that the formula maps, but for changes. */
    std::vector<UnitRange> filledParts(Unit first, Unit end) const
    {
        return filled && first < end ? holes.gapsIn({first, end})
                                     : std::vector<UnitRange>();
    }
    /** Unmaps the units of the range that have not changed. */
    void forgetFill(Unit first, Unit end) { holes.add({first, end}); }

    void visit(Archive &archive);

  private:
    Slot slotByFill(Unit unit) const
    {
        return filled && !holes.has(unit) ? order.slotOf(unit) : Unmapped;
    }
    template <class Changes>
    Slot exchangeIn(Changes &table, Unit unit, Slot slot)
    {
        const Slot first = slotByFill(unit);
        const uint64_t old = std::exchange(
            table.at(unit.value, first.value + 1), slot.value + 1);
        if (2 * table.bytes() > arrayBytes) {
            becomeArray();
        }
        return {old - 1};
    }

    void allocate();

    uint64_t unitCount;
    uint64_t slotCount;
    const WriteOrder &order;
    bool filled = false;
    /** What long trims have taken out of the fill. */
    UnitRanges holes;
    /** Slots need 64 bits, so changes go to `wideChanges`. */
    bool wide;
    uint64_t arrayBytes;
    IndexMap<uint32_t, uint32_t> changes;
    IndexMap<uint64_t> wideChanges;
    PackedArray array;
};

} // namespace gemflash
