#pragma once

#include "gemflash/ftl/parts/group_table.hh"
#include "gemflash/ftl/parts/reverse_map.hh"
#include "gemflash/ftl/parts/unit_map.hh"

namespace gemflash
{

/** A valid unit, and its slot's offset in its group. */
struct Resident
{
    Unit unit;
    uint32_t offset;

    void visit(Archive &archive) { archive(unit, offset); }
};

/**
 * Says where each unit is, and what each slot holds. It keeps the two maps,
 * and the groups' counts of valid units, in agreement.
 */
class Mapping
{
  public:
    /** `formula` says where a starting fill puts each unit. */
    Mapping(const Geometry &shape, uint64_t units, const WriteOrder &formula,
            GroupTable &table)
        : geometry(shape), order(formula), groups(table),
          map(units, shape.slots, formula), reverse(shape, units)
    {}

    /** Maps every unit by the formula. The groups must have been filled. */
    void startFilled();
    /** Keeps the maps as arrays, as suits a drive written all over. */
    void makeDense();

    Slot slotOf(Unit unit) const { return map.get(unit); }
    /** The unit that was last mapped there, whether or not it still is. */
    Unit unitAt(uint32_t group, uint32_t offset) const
    {
        return groups.byFormula(group)
                   ? order.unitAt(geometry.slotAt(group, offset))
                   : reverse.unitAt(group, offset);
    }
    bool holds(Slot slot, Unit unit) const
    {
        return unit.value < map.size() && map.get(unit) == slot;
    }
    /** So many slots' map entries stay in the processor's cache. */
    static constexpr uint32_t SlotsAtOnce = 4096;

    /** Appends the group's valid units, from `offset` until `end`. */
    void listValid(uint32_t group, uint32_t offset, uint32_t end,
                   std::vector<Resident> &into) const;

    /** Prefetches the map entries that listValid() will read. */
    void prefetchEntries(uint32_t group, uint32_t offset, uint32_t end) const;

    uint64_t validUnits() const { return mapped; }

    /** Points the map at `slot`, which lies in `group` and is programmed. */
    void publish(Unit unit, uint32_t group, Slot slot);
    /** The same for a victim's unit, unless it has left the offset `from`. */
    bool relocate(Unit unit, uint32_t victim, uint32_t from, uint32_t group,
                  Slot slot)
    {
        if (map.get(unit) != geometry.slotAt(victim, from)) {
            return false;
        }
        map.exchange(unit, slot);
        reverse.label(group, slot, unit);
        groups.moveUnits(victim, group, 1);
        return true;
    }
    /** As relocate() for each, from `offset` on. It needs makeDense(). */
    void relocateAll(const Resident *first, uint32_t count, uint32_t victim,
                     uint32_t group, uint32_t offset);
    /** False if it was not mapped. */
    bool unmap(Unit unit);
    /** As unmap() for each unit until `end`; returns how many were mapped. */
    uint64_t unmapRange(Unit first, Unit end);

    /** For prefetching. A change made through it would upset the counts. */
    UnitMap &unitMap() { return map; }

    /** The groups must have been visited first. */
    void visit(Archive &archive)
    {
        archive(map);
        visitLabels(archive);
    }

  private:
    friend struct Version1Tables;

    void visitLabels(Archive &archive);
    void loseFilled(Unit first, Unit end);
    void unmapInArray(Unit first, Unit end);

    const Geometry &geometry;
    const WriteOrder &order;
    GroupTable &groups;
    UnitMap map;
    ReverseMap reverse;
    uint64_t mapped = 0;
};

} // namespace gemflash
