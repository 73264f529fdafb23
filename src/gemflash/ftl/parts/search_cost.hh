#pragma once

#include <utility>

#include "gemflash/media/flash_op.hh"

namespace gemflash
{

/**
 * The firmware's search for a victim. The controller charges its time to the
 * first read or erase of that victim.
 */
struct SearchCost
{
    void chargeTo(FlashOp &op)
    {
        if (std::exchange(paidFor, op.group) != op.group) {
            op.searched = groups;
        }
    }

    /** How many groups one search looks at. */
    uint32_t groups = 0;
    /** The victim whose search has been charged, until it is erased. */
    uint32_t paidFor = NoIndex;
};

} // namespace gemflash
