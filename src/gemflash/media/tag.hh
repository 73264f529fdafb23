#pragma once

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * In verify mode, what stands in for a sector's bytes: which sector it is,
 * and which write it came from. Write 0 is the drive's starting contents.
 */
using Tag = uint64_t;

/** A sector that holds nothing, and reads as zeros. */
constexpr Tag EmptyTag = 0;

constexpr Tag
makeTag(Sector sector, uint32_t write)
{
    return Tag(write) << 32 | (sector.value % NoIndex + 1);
}

constexpr uint32_t
writeOf(Tag tag)
{
    return uint32_t(tag >> 32);
}

} // namespace gemflash
