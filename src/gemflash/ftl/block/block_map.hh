#pragma once

#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * The host's space is cut into logical blocks of one group's size, which go
 * round the domains. A unit always has the same offset in its block's group.
 * Each domain can be half way through rewriting one of its blocks.
 */
struct BlockMap
{
    /** A group that holds a block's units below the offset `upTo`. */
    struct Copy
    {
        uint32_t group;
        uint32_t upTo;

        void visit(Archive &archive) { archive(group, upTo); }
    };

    struct Rewrite
    {
        uint32_t block = NoIndex;
        /** The newest last. There are several only if programs failed. */
        std::vector<Copy> copies;

        void visit(Archive &archive) { archive(block, copies); }
    };

    BlockMap(const Geometry &shape, uint64_t hostUnits)
        : geometry(shape),
          groups(divideUp(hostUnits, shape.normal.slots), NoIndex),
          owners(shape.groups()), rewrites(shape.domains)
    {}

    uint32_t blockOf(Unit unit) const
    {
        return unit.value / geometry.normal.slots;
    }
    uint32_t domainOf(uint32_t block) const { return block % rewrites.size(); }

    /** The newest copy that has the block's unit at `offset`. */
    Copy copyWith(uint32_t block, uint32_t offset) const
    {
        const Rewrite &rewrite = rewrites[domainOf(block)];
        Copy newest{groups[block], geometry.normal.slots};
        for (const Copy &copy : rewrite.copies) {
            if (rewrite.block == block && offset < copy.upTo) {
                newest = copy;
            }
        }
        return newest;
    }

    Slot slotOf(Unit unit) const
    {
        const uint32_t offset = unit.value % geometry.normal.slots;
        return geometry.slotAt(copyWith(blockOf(unit), offset).group, offset);
    }

    void visit(Archive &archive) { archive(groups, owners, rewrites); }

    const Geometry &geometry;
    /** By logical block; NoIndex until its first rewrite is complete. */
    std::vector<uint32_t> groups;
    /** By group, the logical block that was last written to it. */
    std::vector<uint32_t> owners;
    /** By domain. */
    std::vector<Rewrite> rewrites;
};

} // namespace gemflash
