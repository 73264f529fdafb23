#pragma once

#include <functional>

#include "gemflash/media/op_builder.hh"

namespace gemflash
{

/** The tag that a sector of a slot has from the start, if `unit` is in it. */
inline Tag
startingTag(const Geometry &geometry, Unit unit, uint32_t sector)
{
    return makeTag({unit.value * geometry.unitSectors + sector}, 0);
}

/** Tells the dies of what an FTL has put in them before the run. */
class StartingState
{
  public:
    /** Gives the slots of a group that have been programmed. */
    using SlotsUsed = std::function<uint32_t(uint32_t group)>;
    /** Gives the unit that was programmed at a group's offset. */
    using UnitAt = std::function<Unit(uint32_t group, uint32_t offset)>;

    StartingState(const OpBuilder &builder, SlotsUsed used)
        : ops(builder), geometry(builder.geometry), slotsUsed(std::move(used))
    {}

    /** Marks the group's programmed pages. */
    void markGroup(uint32_t group) const;
    /** The same for all the domain's groups. */
    void markProgrammed(uint32_t domain) const;
    /**
     * The same, by formula, where the domain's first `full` normal groups are
     * full and at most one more has been begun.
     */
    void markFilled(uint32_t domain, uint32_t full) const;
    /**
     * In verify mode, lets the dies make up those pages' tags when they are
     * read. `unitAt` is kept, and asked only of pages not erased since.
     */
    void offerTags(const UnitAt &unitAt) const;

  private:
    void offerTags(const UnitAt &unitAt, uint32_t domain,
                   uint32_t member) const;
    CellArray &cellsOf(uint32_t domain, uint32_t member) const
    {
        return ops.backend.die(geometry.dieOfDomain(domain, member)).cells();
    }

    const OpBuilder &ops;
    const Geometry &geometry;
    SlotsUsed slotsUsed;
};

} // namespace gemflash
