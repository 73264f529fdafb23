#pragma once

#include <utility>

#include "gemflash/core/index_map.hh"
#include "gemflash/core/packed_array.hh"
#include "gemflash/ftl/stripe.hh"

namespace gemflash
{

constexpr Slot Unmapped{~uint64_t(0)};

/**
 * From unit to slot. It starts as a formula with a hash table of changes, so
 * a huge drive costs nothing, and becomes an array once that is smaller.
 */
class UnitMap
{
  public:
    UnitMap(const Layout &shape, const Stripe &formula)
        : layout(shape), stripe(formula)
    {}

    void startFilled() { filled = true; }
    void becomeArray();

    Slot get(Unit unit) const
    {
        // Entries are one more than the slot, so that zero is Unmapped.
        if (array.allocated()) {
            return {array.get(unit.value) - 1};
        }
        if (const uint64_t *changed = changes.find(unit.value)) {
            return {*changed - 1};
        }
        return filled ? stripe.slotOf(unit) : Unmapped;
    }

    /** Returns the slot that the unit had. */
    Slot exchange(Unit unit, Slot slot)
    {
        if (array.allocated()) {
            const Slot old{array.get(unit.value) - 1};
            array.set(unit.value, slot.value + 1);
            return old;
        }
        const Slot first = filled ? stripe.slotOf(unit) : Unmapped;
        const Slot old{std::exchange(changes.at(unit.value, first.value + 1),
                                     slot.value + 1) -
                       1};
        if (2 * changes.bytes() >
            PackedArray::bytesFor(layout.units, layout.slots)) {
            becomeArray();
        }
        return old;
    }

    void prefetch(Unit unit) const
    {
        if (array.allocated()) {
            array.prefetch(unit.value);
        } else {
            changes.prefetch(unit.value);
        }
    }

    void visit(Archive &archive);

  private:
    void allocate();

    const Layout &layout;
    const Stripe &stripe;
    bool filled = false;
    IndexMap<uint64_t> changes;
    PackedArray array;
};

} // namespace gemflash
