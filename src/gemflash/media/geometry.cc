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

uint32_t
checkedStripe(StripeLayout striping, uint32_t dies)
{
    const uint32_t stripe = striping.dies == 0 ? dies : striping.dies;
    if (dies % stripe != 0) {
        refuseSetting(striping.key,
                      format("%u dies do not divide into stripes of %u; use a "
                             "number that divides them, or 0 for all",
                             dies, stripe));
    }
    if (striping.parity >= stripe) {
        refuseSetting("ftl.parity",
                      "a stripe of one die has no room for parity; raise "
                      "ftl.stripe_dies, or use 0");
    }
    return stripe;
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
      writesRows(choices.buffered && channel.multi_plane),
      stripeDies(checkedStripe(choices.striping, dies)),
      parityDies(choices.striping.parity), dataDies(stripeDies - parityDies),
      domains(dies / stripeDies), lanes(stripeDies * planes),
      groupsPerDomain(die.blocks - die.bad_blocks),
      slcGroups(choices.slcGroups), dieAtRank(dies), rankOfDie(dies)
{
    if (isStriped() &&
        double(lanes) * pagesPerBlock * slotsPerPage >= 0x1p31) {
        refuseSetting(choices.striping.key,
                      "a group holds under 2^31 mapping units; span fewer "
                      "dies, or use smaller blocks");
    }
    for (uint32_t rank = 0; rank < dies; ++rank) {
        dieAtRank[rank] = isStriped() ? dieInOrder(choices.order, rank) : rank;
        rankOfDie[dieAtRank[rank]] = rank;
    }
    const auto shape = [&](uint32_t wordLinePages, uint32_t pages) {
        const uint32_t wordLine = wordLinePages * slotsPerPage;
        return GroupShape{wordLinePages, Divisor(wordLine),
                          Divisor(wordLine * planes),
                          Divisor(wordLine * planes * dataDies),
                          Divisor(pages * slotsPerPage * planes * dataDies)};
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
        double(dies) * planes * blocksPerPlane * pagesPerBlock * pageBytes >
            0x1p60) {
        refuseSetting("geometry.blocks",
                      "a drive has under 2^32 blocks in each plane position, "
                      "and at most 1 EiB; use fewer blocks or dies");
    }
    slots = uint64_t(groups()) * normal.slots;
}

uint32_t
Geometry::dieInOrder(const std::string &order, uint32_t turn) const
{
    uint32_t die = 0;
    const auto takeDigit = [&](uint32_t count, uint32_t weight) {
        die += turn % count * weight;
        turn /= count;
    };
    for (const char letter : order) {
        if (letter == 'C') {
            takeDigit(channels, diesPerChannel);
        } else if (letter == 'W') {
            takeDigit(ways, diesPerWay);
        } else if (letter == 'D') {
            takeDigit(diesPerWay, 1);
        }
    }
    return die;
}

uint32_t
Geometry::wordLinesIn(const GroupShape &shape, uint32_t lane,
                      uint32_t slotsUsed) const
{
    const uint32_t whole = slotsUsed / shape.stripe;
    // The lane's place in the stripe that is begun. Parity comes last.
    const uint32_t firstMember = whole * dataDies % stripeDies;
    const uint32_t position = (lane + lanes - firstMember * planes) % lanes;
    return whole + (position < slotsUsed % shape.stripe / shape.wordLine);
}

} // namespace gemflash
