#pragma once

#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** A tenant's own domains, and the units that are kept in them. */
struct DieSet
{
    uint32_t domains() const { return endDomain - firstDomain; }
    bool has(uint32_t domain) const
    {
        return domain >= firstDomain && domain < endDomain;
    }

    uint32_t firstDomain;
    uint32_t endDomain;
    Unit firstUnit;
    Unit endUnit;
};

/** The sets lie end to end. With none, or one, this is 0. */
inline uint32_t
setOf(const std::vector<DieSet> &sets, Unit unit)
{
    uint32_t set = 0;
    while (set + 1 < sets.size() && !(unit < sets[set].endUnit)) {
        ++set;
    }
    return set;
}

} // namespace gemflash
