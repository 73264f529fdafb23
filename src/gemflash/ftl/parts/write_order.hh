#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * The order in which successive writes visit the domains, and so the formula
 * for where everything lies on a drive that was filled in order.
 */
class WriteOrder
{
  public:
    /** Throws InputError unless `order` is a permutation of "CWDP". */
    static void check(const std::string &order);

    WriteOrder(const Geometry &shape, const std::string &order);

    /**
     * The writes of one round. A domain has a turn for each lane, or for each
     * die if a write is a whole row.
     */
    const Divisor &turns() const { return turnCount; }
    uint32_t domainAt(uint32_t turn) const { return domainAtTurn[turn]; }

    /** Where a fill in order puts the unit. */
    Slot slotOf(Unit unit) const
    {
        const uint64_t write = unit.value / writeSlots;
        const uint64_t round = write / turns();
        return firstAtTurn[write - round * turns()] +
               (unit.value + (round * turnsPerDomain - write) * writeSlots);
    }

    /** The inverse of slotOf(). Padding gives a unit past the last. */
    Unit unitAt(Slot slot) const;
    /** How many of the first `units` go to `domain`. */
    uint64_t unitsOn(uint32_t domain, uint64_t units) const;

    /** The first slot after the domain's SLC cache. */
    Slot firstSlot(uint32_t domain) const
    {
        return geometry.slotAt(geometry.firstNormalGroup(domain), 0);
    }

    void visit(Archive &archive);

  private:
    std::pair<uint32_t, uint32_t>
    dieAndPlaneAt(uint32_t turn, const std::string &order) const;
    void findFirstSlots();

    const Geometry &geometry;
    Divisor writeSlots;
    Divisor turnsPerDomain;
    Divisor turnCount;
    std::vector<uint32_t> domainAtTurn;
    /** Which of its domain's turns each turn is. */
    std::vector<uint32_t> rankAtTurn;
    /** Where each turn writes in the first round. */
    std::vector<Slot> firstAtTurn;
    /** By domain, then rank. */
    std::vector<uint32_t> turnOf;
};

} // namespace gemflash
