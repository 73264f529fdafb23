#pragma once

#include "gemflash/media/backend.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/** Lists each group's blocks, leaving out the bad ones. */
class BlockTable
{
  public:
    /** Looks at the dies for the blocks that left the factory bad. */
    BlockTable(const Geometry &shape, const Backend &backend);

    /** Block N of each lane still belongs to its domain's Nth group. */
    bool isPlain() const { return !remapped; }

    /** `inDomain` is the group's number among its domain's groups. */
    uint32_t blockAt(uint32_t group, uint32_t inDomain, uint32_t lane) const
    {
        // A plain table is not read, which saves a cache miss.
        return remapped ? blockOf(group, lane) : inDomain;
    }

    /** Within the lane's die. */
    PageAddress addressOf(uint32_t group, SlotPlace place) const
    {
        return {place.lane % geometry.planes,
                blockAt(group, group % geometry.groupsPerDomain, place.lane),
                place.page};
    }

    /**
     * Replaces the group's blocks in `badLanes` with spares. If it cannot, it
     * keeps the group's good blocks as spares and gives false.
     */
    bool repair(uint32_t group, const std::vector<uint32_t> &badLanes);

    void visit(Archive &archive);

  private:
    uint32_t &blockOf(uint32_t group, uint32_t lane) const
    {
        return blocks[size_t(group) * geometry.lanes + lane];
    }

    uint32_t plainBlock(size_t index) const
    {
        return index / geometry.lanes % geometry.groupsPerDomain;
    }

    const Geometry &geometry;
    bool remapped;
    /** By group, then lane. */
    FormulaTable<uint32_t> blocks;
    /** By domain, then lane: good blocks whose groups were retired. */
    std::vector<std::vector<uint32_t>> spares;
};

} // namespace gemflash
