#pragma once

#include "gemflash/core/types.hh"

namespace gemflash
{

/** As timeAtRate(), but with no division where a period is whole. */
class Rate
{
  public:
    explicit Rate(uint64_t given)
        : perSecond(given), period(Second % given == 0 ? Second / given : 0)
    {}

    Time timeFor(uint64_t count) const
    {
        return period ? count * period : timeAtRate(count, perSecond);
    }

  private:
    uint64_t perSecond;
    Time period;
};

} // namespace gemflash
