#include "gemflash/media/block_table.hh"

#include <algorithm>

namespace gemflash
{

BlockTable::BlockTable(const Geometry &shape, const Backend &backend)
    : geometry(shape), remapped(shape.groupsPerDomain < shape.blocksPerPlane),
      blocks(size_t(shape.groups()) * shape.lanes),
      spares(size_t(shape.domains) * shape.lanes)
{
    blocks.define([this](size_t index) { return plainBlock(index); });
    if (!remapped) {
        return;
    }
    blocks.makeDense();
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        for (uint32_t lane = 0; lane < geometry.lanes; ++lane) {
            CellArray &cells =
                backend
                    .die(geometry.dieOfDomain(domain, lane / geometry.planes))
                    .cells();
            cells.makeDense();
            uint32_t group = domain * geometry.groupsPerDomain;
            const uint32_t end = group + geometry.groupsPerDomain;
            for (uint32_t block = 0; group < end; ++block) {
                if (!cells.block({lane % geometry.planes, block, 0})
                         .factoryBad) {
                    blockOf(group++, lane) = block;
                }
            }
        }
    }
}

bool
BlockTable::repair(uint32_t group, const std::vector<uint32_t> &badLanes)
{
    std::vector<uint32_t> *pools =
        &spares[size_t(geometry.domainOf(group)) * geometry.lanes];
    const auto bad = [&](uint32_t lane) {
        return std::count(badLanes.begin(), badLanes.end(), lane) > 0;
    };
    bool possible = true;
    for (uint32_t lane = 0; lane < geometry.lanes; ++lane) {
        possible &= !bad(lane) || !pools[lane].empty();
    }
    for (uint32_t lane = 0; lane < geometry.lanes; ++lane) {
        if (possible && bad(lane)) {
            blockOf(group, lane) = pools[lane].back();
            pools[lane].pop_back();
            remapped = true;
        } else if (!possible && !bad(lane)) {
            pools[lane].push_back(blockOf(group, lane));
        }
    }
    return possible;
}

void
BlockTable::visit(Archive &archive)
{
    archive(blocks, spares);
    for (size_t i = 0; archive.loading() && i < blocks.size(); ++i) {
        remapped |= blocks[i] != plainBlock(i);
    }
}

} // namespace gemflash
