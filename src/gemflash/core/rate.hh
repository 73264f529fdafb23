#pragma once

#include "gemflash/core/types.hh"

namespace gemflash
{

/** Turns counts into times as timeAtRate() does, but avoids most divisions. */
class Rate
{
  public:
    /** At a rate of 0, nothing takes time. */
    explicit Rate(uint64_t given = 0)
        : perSecond(given),
          period(given && Second % given == 0 ? Second / given : 0)
    {}

    Time timeFor(uint64_t count) const
    {
        if (period) {
            return count * period;
        }
        if (count != lastCount) {
            lastCount = count;
            lastTime = perSecond ? timeAtRate(count, perSecond) : 0;
        }
        return lastTime;
    }

  private:
    uint64_t perSecond;
    /** Picoseconds per item if that is a whole number; otherwise 0. */
    Time period;
    /** The last result is kept, because the same count tends to repeat. */
    mutable uint64_t lastCount = 0;
    mutable Time lastTime = 0;
};

} // namespace gemflash
