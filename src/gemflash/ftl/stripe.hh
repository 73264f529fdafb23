#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/ftl/layout.hh"

namespace gemflash
{

/**
 * The order in which successive writes visit the dies, and so the formula
 * for where everything lies on a drive that was filled in order.
 */
class Stripe
{
  public:
    /** Throws InputError unless `order` is a permutation of "CWDP". */
    static void checkOrder(const std::string &order);

    Stripe(const Layout &shape, const std::string &order);

    /** A die has a turn for each plane, unless a write is a whole row. */
    const Divisor &turns() const { return turnCount; }
    uint32_t dieAt(uint32_t turn) const { return dieAtTurn[turn]; }

    Slot slotOf(Unit unit) const
    {
        const uint64_t write = unit.value / writeSlots;
        const uint64_t round = write / turns();
        return firstAtTurn[write - round * turns()] +
               (unit.value + (round * turnsPerDie - write) * writeSlots);
    }

    /** The inverse. Padding gives a unit past the last. */
    Unit unitAt(Slot slot) const;
    /** How many of the first `units` go to `die`. */
    uint64_t unitsOn(uint32_t die, uint64_t units) const;

    /** The first slot after the die's SLC cache. */
    Slot firstSlot(uint32_t die) const
    {
        return layout.slotAt(die * layout.groupsPerDie + layout.slcGroups, 0);
    }

    void visit(Archive &archive);

  private:
    void findFirstSlots();

    const Layout &layout;
    Divisor writeSlots;
    Divisor turnsPerDie;
    Divisor turnCount;
    std::vector<uint32_t> dieAtTurn;
    /** Which of its die's turns each turn is. */
    std::vector<uint32_t> rankAtTurn;
    /** Where each turn writes in the first round. */
    std::vector<Slot> firstAtTurn;
    /** By die, then rank. */
    std::vector<uint32_t> turnOf;
};

} // namespace gemflash
