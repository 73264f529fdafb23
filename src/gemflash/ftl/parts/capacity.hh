#pragma once

#include "gemflash/ftl/ftl_type.hh"

namespace gemflash
{

/** Hosts use blocks of up to this size, so a capacity is a multiple of it. */
constexpr uint32_t HostBlock = 4096;

/** With so many valid units, collecting a group gains no whole word line. */
inline uint32_t
gainlessUnits(const Geometry &geometry)
{
    return geometry.normal.slots - geometry.normal.wordLine + 1;
}

/** The free groups that each domain keeps from the host, by the settings. */
uint32_t reserveOf(const FtlSetup &setup);

/**
 * The capacity that ftl.over_provisioning gives. Unless it `fits`, this throws
 * InputError, with the least over-provisioning that would.
 */
uint64_t hostUnitsFor(const FtlSetup &setup,
                      const std::function<bool(uint64_t hostUnits)> &fits);

/**
 * The plan of an FTL that maps each unit, and collects. If its map is kept in
 * flash, a unit holds `entriesPerMapUnit` entries; else that is 0.
 */
FtlPlan planForCollection(const FtlSetup &setup, uint32_t entriesPerMapUnit);

/** The share of a group by which pacing keeps clear of running out. */
constexpr double PacingMargin = 0.5;

/** The free space, in groups, that pacing keeps in each domain. */
double pacingMark(const Geometry &geometry, const FtlPlan &plan,
                  uint64_t goodGroups);

/** The fewest good groups that hold such a plan's units and still collect. */
uint64_t groupsToHold(const Geometry &geometry, const FtlPlan &plan);

/** The health of a writable drive that needs `needed` of its good groups. */
DriveHealth healthWith(const Geometry &geometry, uint64_t good,
                       uint64_t needed);

} // namespace gemflash
