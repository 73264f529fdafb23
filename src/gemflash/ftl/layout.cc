#include "gemflash/ftl/layout.hh"

#include <cmath>
#include <numeric>

#include "gemflash/core/packed_array.hh"

namespace gemflash
{
namespace
{

constexpr uint32_t LeastUnit = 4096;
constexpr uint32_t MapEntryBytes = 4;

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

Layout::Layout(const FtlSettings &ftl, const ChannelSettings &channel,
               const DieSettings &die, bool buffered)
    : channels(ftl.channels), ways(channel.ways), diesPerWay(channel.dies),
      diesPerChannel(ways * diesPerWay), dies(channels * diesPerChannel),
      planes(die.planes), blocksPerPlane(die.blocks), pagesPerBlock(die.pages),
      pageBytes(die.page_size),
      unitBytes(checkedUnit(ftl.mapping_unit, die.page_size)),
      unitSectors(unitBytes / SectorBytes),
      slotsPerPage(pageBytes / unitBytes),
      writesRows(buffered && channel.multi_plane),
      groupsPerDie(die.blocks - die.bad_blocks), slcGroups(ftl.slc_blocks),
      reserve(
          std::max(ftl.gc_free_blocks,
                   die.program_fail_rate + die.erase_fail_rate > 0 ? 2U : 1U))
{
    const auto shape = [&](uint32_t wordLinePages, uint32_t pages) {
        const uint32_t wordLine = wordLinePages * slotsPerPage;
        return GroupShape{wordLinePages, Divisor(wordLine),
                          Divisor(wordLine * planes),
                          Divisor(pages * slotsPerPage * planes)};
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
    slots = uint64_t(dies) * groupsPerDie * normal.slots;
    entriesPerMapUnit =
        ftl.mapping == "demand" ? unitBytes / MapEntryBytes : 0;
    checkSpare(ftl);
}

void
Layout::sizeHostSpace(double overProvisioning)
{
    const uint64_t physicalUnits = physicalBytes() / unitBytes;
    // The nudge keeps 1280 / 1.28 from rounding down to 999.
    hostUnits =
        uint64_t(double(physicalUnits) / (1 + overProvisioning) * (1 + 1e-15));
    // Hosts use blocks of up to 4 KiB.
    hostUnits -= hostUnits % (LeastUnit / std::gcd(LeastUnit, unitBytes));
    units = hostUnits +
            (entriesPerMapUnit ? divideUp(hostUnits, entriesPerMapUnit) : 0);
}

void
Layout::checkSpare(const FtlSettings &ftl)
{
    const uint32_t leastBlocks =
        blocksPerPlane - groupsPerDie + slcGroups + reserve + 2;
    if (blocksPerPlane < leastBlocks) {
        refuseSetting("geometry.blocks",
                      format("%u blocks a plane leave collection no room; use "
                             "at least %u",
                             blocksPerPlane, leastBlocks));
    }
    const uint64_t fit =
        unitsThatFit(uint64_t(dies) * (groupsPerDie - slcGroups));
    sizeHostSpace(ftl.over_provisioning);
    if (units > fit) {
        // Bisection finds the least value that works, in steps of 0.0001.
        uint32_t refused = 0;
        uint32_t accepted = 1000000;
        while (accepted - refused > 1) {
            const uint32_t middle = (refused + accepted) / 2;
            sizeHostSpace(middle / 1e4);
            (units > fit ? refused : accepted) = middle;
        }
        sizeHostSpace(accepted / 1e4);
        if (units <= fit && hostUnits > 0) {
            refuseSetting("ftl.over_provisioning",
                          format("%g leaves too little spare for collection; "
                                 "use at least %.4f, or more blocks",
                                 ftl.over_provisioning, accepted / 1e4));
        }
        hostUnits = 0;
    }
    if (hostUnits == 0) {
        refuseSetting("geometry.blocks",
                      "the drive would have no room for data; use more blocks "
                      "or pages, or less ftl.over_provisioning");
    }
}

uint64_t
Layout::physicalBytes() const
{
    return uint64_t(dies) * blocksPerPlane * normal.slots * unitBytes;
}

uint64_t
Layout::workingSlots() const
{
    // The two open groups are half full on average.
    return uint64_t(dies) * (groupsPerDie - slcGroups - reserve - 1) *
           normal.slots;
}

uint64_t
Layout::unitsThatFit(uint64_t groups) const
{
    // When no die can take a write, all its groups are closed but the reserve
    // and collection's open one. With this little data, one closed group has
    // a word line to gain.
    const uint64_t apart = uint64_t(dies) * (reserve + 1);
    return groups > apart
               ? (groups - apart) * (normal.slots - normal.wordLine + 1) - 1
               : 0;
}

uint64_t
Layout::memoryBytes(uint64_t writes, uint64_t distinctUnits) const
{
    // Each part grows with the writes until it is whole.
    const auto part = [=](uint64_t each, uint64_t whole) {
        return uint64_t(std::min(Wide(each) * distinctUnits, Wide(whole)));
    };
    const uint64_t groups = uint64_t(dies) * blocksPerPlane;
    const uint64_t fixed =
        dies * (8192 + 16 * uint64_t(pagesPerBlock) +
                8 * uint64_t(normal.slots / normal.wordLine)) +
        groups * (7 + planes);
    const uint64_t perGroup = 64 + 24 * uint64_t(planes);
    const bool sparse = isHuge() && groupsPerDie == blocksPerPlane;
    const uint64_t blockTables =
        sparse ? part(1024, groups * perGroup) : groups * perGroup;
    const uint64_t vacancies = 4 * std::min<uint64_t>(writes, 1 << 22);
    // The map and the bitmap of writes start as hash tables.
    return fixed + blockTables + vacancies +
           part(48, PackedArray::bytesFor(units, slots)) +
           part(48, units / 8) + PackedArray::bytesFor(writes, units);
}

} // namespace gemflash
