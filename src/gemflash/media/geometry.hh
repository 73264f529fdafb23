#pragma once

#include "gemflash/channel/settings.hh"
#include "gemflash/core/divisor.hh"
#include "gemflash/media/flash_op.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** Stands for the slot of a unit that holds nothing. */
constexpr Slot Unmapped{~uint64_t(0)};

/**
 * A group is the set of blocks that are filled and erased together, one in
 * each lane. It is filled row by row, and a row is one word line of each lane.
 */
struct GroupShape
{
    uint32_t wordLinePages = 0;
    // The slots in a word line, in a row and in the whole group.
    Divisor wordLine;
    Divisor row;
    Divisor slots;
};

/** Where a slot lies within its group. */
struct SlotPlace
{
    uint32_t lane;
    uint32_t page;
    uint32_t slot;
};

/** What the drive's settings add to those of its channels and dies. */
struct GeometryChoices
{
    uint32_t channels;
    /** In bytes; 0 stands for the page. */
    uint64_t mappingUnit;
    uint32_t slcGroups;
    /** A write buffer gathers whole rows. */
    bool buffered;
};

/**
 * How a drive's flash divides into domains, groups and slots.
 *
 * A domain is a set of dies that share free groups and a collector, and its
 * lanes are those dies' planes. Each domain is one die. An FTL speaks only of
 * domains and lanes, and this folder turns them into dies and planes.
 */
struct Geometry
{
    /** Throws InputError for a shape that cannot be modelled. */
    Geometry(const GeometryChoices &choices, const ChannelSettings &channel,
             const DieSettings &die);

    /** Dies are numbered channel by channel. */
    uint32_t dieOf(const FlashOp &op) const
    {
        return op.channel * diesPerChannel + op.die;
    }
    uint32_t dieOfDomain(uint32_t domain) const { return domain; }
    uint32_t domainOfDie(uint32_t die) const { return die; }
    uint32_t domainOf(const FlashOp &op) const
    {
        return domainOfDie(dieOf(op));
    }
    uint32_t laneOf(const FlashOp &op) const { return op.at.plane; }

    uint32_t domainOf(uint32_t group) const { return group / groupsPerDomain; }
    uint32_t groupOf(Slot slot) const { return slot.value / normal.slots; }
    uint32_t groups() const { return domains * groupsPerDomain; }
    /** Of the whole drive, without the SLC cache. */
    uint32_t normalGroups() const { return groups() - domains * slcGroups; }

    /** A domain's first groups are its SLC cache, and this follows them. */
    uint32_t firstNormalGroup(uint32_t domain) const
    {
        return domain * groupsPerDomain + slcGroups;
    }

    bool isSlc(uint32_t group) const
    {
        return slcGroups > 0 && group % groupsPerDomain < slcGroups;
    }

    const GroupShape &shapeOf(uint32_t group) const
    {
        return isSlc(group) ? slc : normal;
    }

    Slot slotAt(uint32_t group, uint32_t offset) const
    {
        return {uint64_t(group) * normal.slots + offset};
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

    /** Bad blocks included. */
    uint64_t physicalBytes() const
    {
        return uint64_t(dies) * blocksPerPlane * normal.slots * unitBytes;
    }

    /** So large that tables keep only the blocks that a run touches. */
    bool isHuge() const
    {
        return uint64_t(dies) * blocksPerPlane * planes > (1 << 22);
    }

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

    uint32_t domains;
    uint32_t lanes;
    /** Without the blocks that left the factory bad. */
    Divisor groupsPerDomain;
    /** Of each domain. */
    uint32_t slcGroups;
    uint64_t slots = 0;
};

} // namespace gemflash
