#include "gemflash/media/starting_state.hh"

#include <cstring>

namespace gemflash
{
namespace
{

void
writeStartingTags(const Geometry &geometry,
                  const StartingState::UnitAt &unitAt, uint32_t group,
                  PageAddress at, uint8_t *into)
{
    const GroupShape &shape = geometry.shapeOf(group);
    const uint32_t first =
        at.page / shape.wordLinePages * shape.row + at.plane * shape.wordLine +
        at.page % shape.wordLinePages * geometry.slotsPerPage;
    const Divisor &sectors = geometry.unitSectors;
    for (uint32_t i = 0; i < geometry.pageBytes / SectorBytes; ++i) {
        const Unit unit = unitAt(group, first + i / sectors);
        const Tag tag = makeTag({unit.value * sectors + i % sectors}, 0);
        std::memcpy(into + i * sizeof tag, &tag, sizeof tag);
    }
}

} // namespace

void
StartingState::markProgrammed(uint32_t domain) const
{
    cellsOf(domain).makeDense();
    for (uint32_t i = 0; i < geometry.groupsPerDomain; ++i) {
        markGroup(domain * geometry.groupsPerDomain + i);
    }
}

void
StartingState::markFilled(uint32_t domain, uint32_t full) const
{
    if (ops.blocks.isPlain()) {
        cellsOf(domain).startProgrammed(geometry.slcGroups, full);
        markGroup(geometry.firstNormalGroup(domain) + full);
    } else {
        markProgrammed(domain);
    }
}

void
StartingState::markGroup(uint32_t group) const
{
    const GroupShape &shape = geometry.shapeOf(group);
    const uint32_t wordLines = slotsUsed(group) / shape.wordLine;
    CellArray &cells = cellsOf(geometry.domainOf(group));
    for (uint32_t lane = 0; lane < geometry.lanes && lane < wordLines;
         ++lane) {
        BlockState &block =
            cells.block(ops.blocks.addressOf(group, {lane, 0, 0}));
        block.nextPage =
            divideUp(wordLines - lane, geometry.lanes) * shape.wordLinePages;
        block.programs = 1;
        block.slc = geometry.isSlc(group);
    }
}

void
StartingState::offerTags(const UnitAt &unitAt) const
{
    const uint32_t lanes = geometry.lanes;
    for (uint32_t domain = 0; ops.verify && domain < geometry.domains;
         ++domain) {
        // By block, then plane.
        std::vector<uint32_t> groupOf(size_t(geometry.blocksPerPlane) * lanes);
        for (uint32_t i = 0; i < geometry.groupsPerDomain * lanes; ++i) {
            const uint32_t group =
                domain * geometry.groupsPerDomain + i / lanes;
            if (slotsUsed(group) > 0) {
                const PageAddress at =
                    ops.blocks.addressOf(group, {i % lanes, 0, 0});
                groupOf[at.block * lanes + at.plane] = group;
            }
        }
        cellsOf(domain).setStartingContents(
            [&shape = geometry, unitAt, groupOf](PageAddress at,
                                                 uint8_t *into) {
                writeStartingTags(shape, unitAt,
                                  groupOf[at.block * shape.lanes + at.plane],
                                  at, into);
            });
    }
}

} // namespace gemflash
