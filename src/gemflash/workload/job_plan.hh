#pragma once

#include "gemflash/ftl/placement_layout.hh"
#include "gemflash/workload/source.hh"
#include "gemflash/workload/zones/zone_rules.hh"

namespace gemflash
{

/** How a source is played. The default submits at its own times. */
struct Plan
{
    /** These bound the memory that an overloaded replay takes. */
    static constexpr uint32_t OpenLoop = 1U << 20;
    static constexpr uint64_t MostSectors = uint64_t(1) << 27;

    uint32_t depth = OpenLoop;
    /** Neither limit counts the warm-up. */
    uint64_t requests = NoLimit;
    Time runtime = Never;
    /** Counts from when the stonewalls let it start. */
    Time delay = 0;
    /** Waits for all the jobs added before it. */
    bool stonewall = false;
    /** The source never runs out. */
    bool endless = false;
    /** Comes before `runtime`, and is left out of the job's statistics. */
    Time ramp = 0;

    /** fio's startdelay, which counts from the run's start. */
    Time notBefore = 0;
    /** It lasts until its runtime is over, even with no request due. */
    bool lingers = false;
    /** A late request delays all those after it, as in fio's replays. */
    bool slips = false;
    /** Its commands name their own jobs, as a request log's do. */
    bool keepsTenants = false;
    /** A full queue is refilled when no more than this are outstanding. */
    uint32_t refillDepth = NoIndex;
    /** It submits nothing while its reads and writes hold this many sectors.
     */
    uint64_t mostSectors = NoLimit;
    /** The flushes that follow when a time or a count cuts it short. */
    uint32_t closingFlushes = 0;
    /** In sectors, to estimate the memory that it needs; 0 if not known. */
    uint64_t largestTransfer = 0;
};

struct PlannedSource
{
    std::shared_ptr<Source> source;
    Plan plan;
    /** Set if its commands need a ZonedHost. */
    std::optional<ZoneRules> zoned;
};

/** What a job must know of its drive. */
struct JobTarget
{
    uint64_t capacitySectors;
    ZoneLayout zones = {};
    PlacementLayout placement = {};
};

/**
 * Each copy of a synthetic job. `stream` is the number of queues before it,
 * and `runLimit` the cap on all the run's requests.
 */
std::vector<PlannedSource> copiesOf(const JobConfig &job,
                                    const JobTarget &drive, uint64_t seed,
                                    uint32_t stream, uint64_t runLimit);

/** Whether a checkpoint's count of its commands says where the job stands. */
bool resumesByCount(const JobConfig &job);

} // namespace gemflash
