#pragma once

#include <functional>
#include <vector>

#include "gemflash/core/types.hh"
#include "gemflash/media/issuer.hh"

namespace gemflash
{

/** A run's own writes and trims, with which a drive is aged before the run. */
class AgeingLoad
{
  public:
    struct Change
    {
        Sector first;
        uint64_t sectors = 0;
        bool isTrim = false;
        Issuer issuer = {};
    };

    virtual ~AgeingLoad() = default;

    /** What is filled, in order, before the changes. They may overlap. */
    virtual std::vector<Change> regions() const = 0;
    /** If not, next() must not be called. */
    virtual bool writes() const = 0;
    /** It never runs out. */
    virtual Change next() = 0;

    /** Called with the share that is done; may throw. */
    std::function<void(double)> progress;
};

} // namespace gemflash
