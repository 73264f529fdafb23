#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/types.hh"
#include "gemflash/media/issuer.hh"

namespace gemflash
{

/**
 * A drive's handles and reclaim groups, for Flexible Data Placement. An
 * Issuer's placement has the handle in its low byte. Its high byte is 1 more
 * than the reclaim group, or 0 to leave that choice to the drive.
 */
struct PlacementLayout
{
    static constexpr uint16_t groupChoiceOf(uint16_t placement)
    {
        return placement >> 8;
    }

    uint16_t placementOf(uint32_t handle, uint32_t group) const
    {
        return handle | (groups > 1 ? (group + 1) << 8 : 0);
    }
    /** NVMe lists them handle by handle, and fio's fdp_pli counts in that. */
    uint16_t placementAt(uint32_t index) const
    {
        return placementOf(index / groups, index % groups);
    }
    bool knows(uint16_t placement) const
    {
        return Issuer::handleOf(placement) < handles &&
               groupChoiceOf(placement) < groupChoices();
    }
    uint32_t groupChoices() const { return groups > 1 ? groups + 1 : 1; }
    bool isPersistent(uint32_t handle) const
    {
        return std::count(persistent.begin(), persistent.end(), handle) > 0;
    }

    /** 0 on a drive that does not place data. */
    uint32_t handles = 0;
    uint32_t groups = 1;
    /** The handles whose data collection never mixes with another's. */
    std::vector<uint32_t> persistent;
    /** A reclaim unit is one group in each domain of its reclaim group. */
    uint64_t unitBytes = 0;
};

} // namespace gemflash
