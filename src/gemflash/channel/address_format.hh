#pragma once

#include <algorithm>

#include "gemflash/nand/protocol.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/**
 * ONFI's address cycles. From its lowest bits up, a row holds the page, the
 * plane, the block and the LUN, each in a whole number of bits.
 */
struct AddressFormat
{
    AddressFormat() = default;

    AddressFormat(const DieSettings &die, uint32_t luns)
        : planeShift(bitsFor(die.pages)),
          blockShift(planeShift + bitsFor(die.planes)),
          lunShift(blockShift + bitsFor(die.blocks)),
          columnCycles(std::max(2U, (bitsFor(die.page_size) + 7) / 8)),
          rowCycles(std::max(3U, (lunShift + bitsFor(luns) + 7) / 8))
    {}

    uint64_t row(uint32_t lun, PageAddress at) const
    {
        return at.page | uint64_t(at.plane) << planeShift |
               uint64_t(at.block) << blockShift | uint64_t(lun) << lunShift;
    }

    uint64_t lunOf(uint64_t row) const { return row >> lunShift; }

    PageAddress pageOf(uint64_t row) const
    {
        const auto field = [row](uint32_t from, uint32_t to) {
            return uint32_t((row & ((uint64_t(1) << to) - 1)) >> from);
        };
        return {field(planeShift, blockShift), field(blockShift, lunShift),
                field(0, planeShift)};
    }

    static uint32_t bitsFor(uint64_t count)
    {
        return count > 1 ? 64 - __builtin_clzll(count - 1) : 0;
    }

    uint32_t planeShift = 0;
    uint32_t blockShift = 0;
    uint32_t lunShift = 0;
    uint32_t columnCycles = 0;
    uint32_t rowCycles = 0;
};

} // namespace gemflash
