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
 * each lane. It is filled row by row. A row is one word line in each plane of
 * a die, and rows go round the domain's dies. A stripe is the rows at one word
 * line of all those dies; with parity, one of them holds no slots.
 */
struct GroupShape
{
    uint32_t wordLinePages = 0;
    // The slots in a word line, a row, a stripe and the whole group.
    Divisor wordLine;
    Divisor row;
    Divisor stripe;
    Divisor slots;
};

/** Where a slot lies within its group. */
struct SlotPlace
{
    uint32_t lane;
    uint32_t page;
    uint32_t slot;
};

/** How groups lie over the dies. Saved state is of no use without it. */
struct StripeLayout
{
    bool operator==(const StripeLayout &other) const
    {
        return dies == other.dies && parity == other.parity;
    }

    void visit(Archive &archive)
    {
        if (archive.version() >= 2) {
            archive(dies, parity);
        }
    }

    /** The dies that a group spans; 0 stands for all. */
    uint32_t dies = 1;
    /** The dies' worth of them that holds parity. */
    uint32_t parity = 0;
    /** The setting that gave `dies`, for messages. */
    const char *key = "ftl.stripe_dies";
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
    StripeLayout striping = {};
    /** As ftl.allocation_order, in which stripes are cut from the dies. */
    std::string order = "CWDP";
};

/**
 * How a drive's flash divides into domains, groups and slots.
 *
 * A domain is a set of dies that share free groups and a collector, and its
 * lanes are those dies' planes. An FTL speaks only of domains and lanes, and
 * this folder turns them into dies and planes.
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
    uint32_t dieOf(Slot slot) const
    {
        const uint32_t group = groupOf(slot);
        const SlotPlace at = place(shapeOf(group), slot - slotAt(group, 0));
        return dieOfDomain(domainOf(group), at.lane / planes);
    }
    /** `member` counts the domain's dies. */
    uint32_t dieOfDomain(uint32_t domain, uint32_t member = 0) const
    {
        return dieAtRank[domain * stripeDies + member];
    }

    uint32_t domainOfDie(uint32_t die) const
    {
        return isStriped() ? rankOfDie[die] / stripeDies : die;
    }

    uint32_t domainOf(const FlashOp &op) const
    {
        return domainOfDie(dieOf(op));
    }

    uint32_t laneOf(const FlashOp &op) const
    {
        return rankOfDie[dieOf(op)] % stripeDies * planes + op.at.plane;
    }

    /** A group spans several dies. */
    bool isStriped() const { return stripeDies > 1; }
    StripeLayout striping() const { return {stripeDies, parityDies}; }

    /** The die at `turn`, if the letters C, W and D of `order` count dies. */
    uint32_t dieInOrder(const std::string &order, uint32_t turn) const;

    /** Which of a domain's dies holds the parity of a group's nth stripe. */
    uint32_t parityMember(uint32_t stripe) const
    {
        return (stripe + 1) * dataDies % stripeDies;
    }

    /** The word lines of a lane's block that so many slots have taken. */
    uint32_t wordLinesIn(const GroupShape &shape, uint32_t lane,
                         uint32_t slotsUsed) const;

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
        const uint32_t row = offset / shape.row;
        const uint32_t inRow = offset % shape.row;
        const uint32_t inWordLine = inRow % shape.wordLine;
        return {row % stripeDies * planes + inRow / shape.wordLine,
                row / dataDies * shape.wordLinePages +
                    inWordLine / slotsPerPage,
                inWordLine % slotsPerPage};
    }

    /** Bad blocks and parity included. */
    uint64_t physicalBytes() const
    {
        return uint64_t(dies) * planes * blocksPerPlane * pagesPerBlock *
               pageBytes;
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

    // The dies of a domain, and how many dies' worth holds parity and data.
    Divisor stripeDies;
    uint32_t parityDies;
    Divisor dataDies;

    uint32_t domains;
    uint32_t lanes;
    /** Without the blocks that left the factory bad. */
    Divisor groupsPerDomain;
    /** Of each domain. */
    uint32_t slcGroups;
    uint64_t slots = 0;

  private:
    /** A die's rank counts the dies domain by domain. */
    std::vector<uint32_t> dieAtRank;
    std::vector<uint32_t> rankOfDie;
};

} // namespace gemflash
