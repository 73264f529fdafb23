#pragma once

#include "gemflash/ftl/page/page_tables.hh"
#include "gemflash/ftl/parts/domain_rotation.hh"

namespace gemflash
{

/** Fills an empty drive in order, as the host would. */
void fillByWriting(PageTables &tables, DomainRotation &rotation,
                   const std::function<void(double)> &progress);

/**
 * Ages a filled drive with uniform random writes to its `hostUnits`, until
 * all its flash has been programmed `passes` times. It uses the FTL's own
 * tables and policies, as if flash took no time and never failed.
 */
void reachSteadyState(PageTables &tables, DomainRotation &rotation,
                      uint64_t hostUnits, double passes,
                      const StartOptions &options);

/** The same for an empty drive, with the regions and changes of `load`. */
void ageWith(AgeingLoad &load, PageTables &tables, DomainRotation &rotation,
             uint64_t hostUnits, double passes);

} // namespace gemflash
