#include "gemflash/media/geometry.hh"

namespace gemflash
{
namespace
{

constexpr uint32_t LeastUnit = 4096;

uint32_t
checkedUnit(uint64_t unit, uint64_t page)
{
    if (unit == 0 || unit == page) {
        return page;
    }
    if (unit % LeastUnit != 0 || page % unit != 0) {
        refuseSetting("ftl.mapping_unit",
                      sizeText(unit) + " does not suit pages of " +
                          sizeText(page) + "; use " + sizeText(page) +
                          (page % LeastUnit == 0 && page > LeastUnit
                               ? ", or a multiple of 4KiB that divides it"
                               : ""));
    }
    return unit;
}

} // namespace

Geometry::Geometry(const GeometryChoices &choices,
                   const ChannelSettings &channel, const DieSettings &die)
    : channels(choices.channels), ways(channel.ways), diesPerWay(channel.dies),
      diesPerChannel(ways * diesPerWay), dies(channels * diesPerChannel),
      planes(die.planes), blocksPerPlane(die.blocks), pagesPerBlock(die.pages),
      pageBytes(die.page_size),
      unitBytes(checkedUnit(choices.mappingUnit, die.page_size)),
      unitSectors(unitBytes / SectorBytes),
      slotsPerPage(pageBytes / unitBytes),
      writesRows(choices.buffered && channel.multi_plane), domains(dies),
      lanes(planes), groupsPerDomain(die.blocks - die.bad_blocks),
      slcGroups(choices.slcGroups)
{
    const auto shape = [&](uint32_t wordLinePages, uint32_t pages) {
        const uint32_t wordLine = wordLinePages * slotsPerPage;
        return GroupShape{wordLinePages, Divisor(wordLine),
                          Divisor(wordLine * lanes),
                          Divisor(pages * slotsPerPage * lanes)};
    };
    normal = shape(die.wordLinePages(), die.pages);
    slc = shape(1, die.pages / die.bitsPerCell());
    programUnit = writesRows ? normal.row : normal.wordLine;
    if (slcGroups > 0 && (die.bitsPerCell() == 1 || slc.slots == 0)) {
        refuseSetting("ftl.slc_blocks",
                      "an SLC cache needs cells of several bits, and a whole "
                      "word line in a block; use 0");
    }
    if (uint64_t(dies) * blocksPerPlane >= NoIndex ||
        double(dies) * blocksPerPlane * normal.slots * unitBytes > 0x1p60) {
        refuseSetting("geometry.blocks",
                      "a drive has under 2^32 blocks in each plane position, "
                      "and at most 1 EiB; use fewer blocks or dies");
    }
    slots = uint64_t(groups()) * normal.slots;
}

} // namespace gemflash
