#include "gemflash/media/starting_state.hh"

#include <cstring>

namespace gemflash
{

namespace
{

void
writeStartingTags(const Geometry &geometry,
                  const StartingState::UnitAt &unitAt, uint32_t group,
                  uint32_t member, PageAddress at, uint8_t *into)
{
    const GroupShape &shape = geometry.shapeOf(group);
    const uint32_t stripe = at.page / shape.wordLinePages;
    const uint32_t inFirstRow =
        stripe * shape.stripe + at.plane * shape.wordLine +
        at.page % shape.wordLinePages * geometry.slotsPerPage;
    const bool isParity =
        geometry.parityDies > 0 && member == geometry.parityMember(stripe);
    const Divisor &sectors = geometry.unitSectors;
    std::vector<Tag> tags(geometry.pageBytes / SectorBytes);
    for (uint32_t row = 0; row < geometry.dataDies; ++row) {
        const uint32_t first = inFirstRow + row * shape.row;
        if (!isParity &&
            geometry.place(shape, first).lane / geometry.planes != member) {
            continue;
        }
        for (uint32_t i = 0; i < tags.size(); ++i) {
            tags[i] ^= startingTag(
                geometry, unitAt(group, first + i / sectors), i % sectors);
        }
    }
    std::memcpy(into, tags.data(), tags.size() * sizeof(Tag));
}

} // namespace

void
StartingState::markProgrammed(uint32_t domain) const
{
    for (uint32_t member = 0; member < geometry.stripeDies; ++member) {
        cellsOf(domain, member).makeDense();
    }
    for (uint32_t i = 0; i < geometry.groupsPerDomain; ++i) {
        markGroup(domain * geometry.groupsPerDomain + i);
    }
}

void
StartingState::markFilled(uint32_t domain, uint32_t full) const
{
    if (!ops.blocks.isPlain()) {
        markProgrammed(domain);
        return;
    }
    for (uint32_t member = 0; member < geometry.stripeDies; ++member) {
        cellsOf(domain, member).startProgrammed(geometry.slcGroups, full);
    }
    markGroup(geometry.firstNormalGroup(domain) + full);
}

void
StartingState::markGroup(uint32_t group) const
{
    const GroupShape &shape = geometry.shapeOf(group);
    const uint32_t used = slotsUsed(group);
    for (uint32_t lane = 0; used > 0 && lane < geometry.lanes; ++lane) {
        if (const uint32_t lines = geometry.wordLinesIn(shape, lane, used)) {
            BlockState &block =
                cellsOf(geometry.domainOf(group), lane / geometry.planes)
                    .block(ops.blocks.addressOf(group, {lane, 0, 0}));
            block.nextPage = lines * shape.wordLinePages;
            block.programs = 1;
            block.slc = geometry.isSlc(group);
        }
    }
}

void
StartingState::offerTags(const UnitAt &unitAt) const
{
    for (uint32_t rank = 0; ops.verify && rank < geometry.dies; ++rank) {
        offerTags(unitAt, rank / geometry.stripeDies,
                  rank % geometry.stripeDies);
    }
}

void
StartingState::offerTags(const UnitAt &unitAt, uint32_t domain,
                         uint32_t member) const
{
    const uint32_t planes = geometry.planes;
    // By block, then plane.
    std::vector<uint32_t> groupOf(size_t(geometry.blocksPerPlane) * planes,
                                  NoIndex);
    for (uint32_t i = 0; i < geometry.groupsPerDomain * planes; ++i) {
        const uint32_t group = domain * geometry.groupsPerDomain + i / planes;
        if (slotsUsed(group) > 0) {
            const PageAddress at = ops.blocks.addressOf(
                group, {member * planes + i % planes, 0, 0});
            groupOf[at.block * planes + at.plane] = group;
        }
    }
    CellArray &cells = cellsOf(domain, member);
    // The die's other blocks may be those of another FTL.
    cells.setStartingContents(
        [&shape = geometry, unitAt, groupOf, member,
         others = cells.startingSource()](PageAddress at, uint8_t *into) {
            const uint32_t group = groupOf[at.block * shape.planes + at.plane];
            if (group != NoIndex) {
                writeStartingTags(shape, unitAt, group, member, at, into);
            } else if (others) {
                others(at, into);
            }
        });
}

} // namespace gemflash
