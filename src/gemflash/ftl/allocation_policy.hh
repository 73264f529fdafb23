#pragma once

#include "gemflash/core/policy.hh"

namespace gemflash
{

/** The domains in ftl.allocation_order, from the one whose turn it is. */
class Destinations
{
  public:
    virtual ~Destinations() = default;
    virtual uint32_t size() const = 0;
    /** Whether the domain has room for a write. At least one has. */
    virtual bool accepts(uint32_t position) const = 0;
    /** The first position that accepts. */
    uint32_t firstAccepting() const { return first; }
    /** Flash operations queued or running in the domain. */
    virtual uint32_t load(uint32_t position) const = 0;

  protected:
    uint32_t first = 0;
};

class AllocationPolicy : public PolicyBase
{
  public:
    /** Returns a position that accepts. The next turn follows it. */
    virtual uint32_t choose(const Destinations &dies) = 0;
};

} // namespace gemflash
