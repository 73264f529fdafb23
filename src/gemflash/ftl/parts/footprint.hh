#pragma once

#include <algorithm>

#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * About how much of this machine's memory the dies, blocks and groups take,
 * once so many different units have been written.
 */
uint64_t blockTableBytes(const Geometry &geometry, uint64_t distinctUnits);

/** The size of a table that grows by `each` with a unit until it is whole. */
inline uint64_t
grownBytes(uint64_t each, uint64_t units, uint64_t whole)
{
    return uint64_t(std::min(Wide(each) * units, Wide(whole)));
}

} // namespace gemflash
