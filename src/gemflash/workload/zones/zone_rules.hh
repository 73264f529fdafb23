#pragma once

#include "gemflash/ftl/zone_store.hh"
#include "gemflash/workload/job.hh"

namespace gemflash
{

/**
 * One copy of a job with zonemode=zbd. Its requests are made for a plain drive
 * that has its zones' capacities end to end, and ZonedHost then steers them.
 */
struct ZoneRules
{
    /** `real` has no zones on a drive without any. Throws InputError. */
    ZoneRules(const JobConfig &job, uint32_t copy, const ZoneLayout &real,
              uint64_t capacitySectors);

    uint64_t plainSectors() const { return (end - first) * span; }

    /** The drive's, or those that the job imitates. */
    ZoneLayout layout;
    /** The job, as it is on the plain drive. */
    JobConfig plain;
    uint32_t first = 0;
    uint32_t end = 0;
    /** The sectors that each zone has on the plain drive. */
    uint64_t span = 0;
    uint64_t leastWrite = 0;
    /** 0 sets no limit. */
    uint32_t mostOpen = 0;
    bool random = false;
    bool writes = false;
};

} // namespace gemflash
