#pragma once

#include <cstdint>

namespace gemflash
{

/**
 * A stream of data that is kept apart from the others. In each domain it fills
 * an open group of its own. An FTL lists its write points for its Allocator,
 * and names each by its position in that list.
 */
struct WritePoint
{
    /** Free groups that it must leave for the write points with fewer. */
    uint32_t reserve = 0;
    /** One write may cover a whole row, and not just a word line. */
    bool writesRows = true;
    /** It takes groups of the SLC cache. */
    bool slc = false;
    /** It takes what collection moves. */
    bool moves = false;
};

/** Consecutive slots of a group, which whole word lines cover. */
struct Extent
{
    uint32_t group = 0;
    uint32_t offset = 0;
    uint32_t slots = 0;
};

} // namespace gemflash
