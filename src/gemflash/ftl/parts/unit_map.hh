#pragma once

#include <utility>

#include "gemflash/core/index_map.hh"
#include "gemflash/core/packed_array.hh"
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
        return filled ? order.slotOf(unit) : Unmapped;
    }

    /** Each slot plus one, where the map is such an array; else null. */
    const uint32_t *narrowEntries() const { return array.narrow(); }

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

    void visit(Archive &archive);

  private:
    template <class Changes>
    Slot exchangeIn(Changes &table, Unit unit, Slot slot)
    {
        const Slot first = filled ? order.slotOf(unit) : Unmapped;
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
    /** Slots need 64 bits, so changes go to `wideChanges`. */
    bool wide;
    uint64_t arrayBytes;
    IndexMap<uint32_t, uint32_t> changes;
    IndexMap<uint64_t> wideChanges;
    PackedArray array;
};

} // namespace gemflash
