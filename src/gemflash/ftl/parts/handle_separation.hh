#pragma once

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{

/**
 * Flexible Data Placement's streams: one for each handle's writes, one for all
 * that collection mixes, and one more for each persistently isolated handle.
 */
class HandleSeparation final : public SeparationPolicy
{
  public:
    /** Sets the plan's placement and streams. Throws InputError. */
    static void plan(const FtlSetup &setup, FtlPlan &into);

    explicit HandleSeparation(const PlacementLayout &layout);

    uint32_t choose(const Placing &data) override
    {
        return data.moving ? movesTo[data.stream]
                           : Issuer::handleOf(data.issuer.placement);
    }

  private:
    /** By stream, the one to which collection takes its data. */
    std::vector<uint32_t> movesTo;
};

} // namespace gemflash
