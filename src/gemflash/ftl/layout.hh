#pragma once

#include "gemflash/channel/settings.hh"
#include "gemflash/core/divisor.hh"
#include "gemflash/ftl/settings.hh"
#include "gemflash/media/backend.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/**
 * The FTL allocates and erases groups: one block from each plane of a die.
 * A group is filled row by row, and a row is one word line of each plane.
 */
struct GroupShape
{
    uint32_t wordLinePages = 0;
    /** These three count slots. */
    Divisor wordLine;
    Divisor row;
    Divisor slots;
};

/** Where a slot lies within its group. */
struct SlotPlace
{
    uint32_t plane;
    uint32_t page;
    uint32_t slot;
};

/** Everything that follows from a drive's geometry. */
struct Layout
{
    /** Throws InputError for a drive that could not always free space. */
    Layout(const FtlSettings &ftl, const ChannelSettings &channel,
           const DieSettings &die, bool buffered);

    uint32_t dieOf(uint32_t group) const { return group / groupsPerDie; }
    /** Dies are numbered channel by channel. */
    uint32_t dieOf(const FlashOp &op) const
    {
        return op.channel * diesPerChannel + op.die;
    }
    uint32_t groupOf(Slot slot) const { return slot.value / normal.slots; }

    Slot slotAt(uint32_t group, uint32_t offset) const
    {
        return {uint64_t(group) * normal.slots + offset};
    }

    /** The first groups of each die are the SLC cache. */
    bool isSlc(uint32_t group) const
    {
        return slcGroups > 0 && group % groupsPerDie < slcGroups;
    }

    const GroupShape &shapeOf(uint32_t group) const
    {
        return isSlc(group) ? slc : normal;
    }

    SlotPlace place(const GroupShape &shape, uint32_t offset) const
    {
        const uint32_t inRow = offset % shape.row;
        const uint32_t inWordLine = inRow % shape.wordLine;
        return {inRow / shape.wordLine,
                offset / shape.row * shape.wordLinePages +
                    inWordLine / slotsPerPage,
                inWordLine % slotsPerPage};
    }

    uint64_t physicalBytes() const;
    /** The slots that take part in collection, for the closed forms. */
    uint64_t workingSlots() const;
    /** The most data that `groups` good ones can hold and still collect. */
    uint64_t unitsThatFit(uint64_t groups) const;
    /** Its tables of blocks are kept only where they are used. */
    bool isHuge() const
    {
        return uint64_t(dies) * blocksPerPlane * planes > (1 << 22);
    }
    /** About what the model needs for so many writes of so many units. */
    uint64_t memoryBytes(uint64_t writes, uint64_t distinctUnits) const;

    uint32_t channels;
    uint32_t ways;
    uint32_t diesPerWay;
    Divisor diesPerChannel;
    uint32_t dies;
    uint32_t planes;
    uint32_t blocksPerPlane;
    uint32_t pagesPerBlock;
    uint32_t pageBytes;

    uint32_t unitBytes;
    Divisor unitSectors;
    Divisor slotsPerPage;
    GroupShape normal;
    GroupShape slc;
    /** A host write is a whole row, and not one word line. */
    bool writesRows;
    /** The slots that one host write fills. */
    uint32_t programUnit = 0;

    Divisor groupsPerDie;
    uint32_t slcGroups;
    /** Free groups of each die that only collection may take. */
    uint32_t reserve;
    uint64_t slots = 0;
    uint64_t hostUnits = 0;
    /** The host's, and after them a demand map's translation pages. */
    uint64_t units = 0;
    /** Map entries in one translation page, or 0 for a whole map. */
    uint32_t entriesPerMapUnit = 0;

  private:
    void sizeHostSpace(double overProvisioning);
    void checkSpare(const FtlSettings &ftl);
};

} // namespace gemflash
