#pragma once

#include "gemflash/ftl/placement.hh"

namespace gemflash
{

/**
 * Ages a filled drive with uniform random writes, through the FTL's own
 * tables and policies, as if flash took no time and never failed. `between`
 * is called now and then with the share done, and may throw.
 */
void reachSteadyState(const Layout &layout, Space &space, Placement &placement,
                      double passes, uint64_t seed,
                      const std::function<void(double)> &between);

} // namespace gemflash
