#include "gemflash/workload/job_plan.hh"

#include "gemflash/workload/fio/fio_generator.hh"
#include "gemflash/workload/generator.hh"
#include "gemflash/workload/placed_source.hh"

namespace gemflash
{
namespace
{

Plan
planOf(const JobConfig &job, const FioRules *fio, uint32_t copy)
{
    Plan plan;
    plan.depth = job.iodepth;
    if (job.requests) {
        plan.requests =
            job.requests / job.numjobs + (copy < job.requests % job.numjobs);
    }
    plan.runtime = job.runtime ? job.runtime : Never;
    plan.ramp = job.ramp_time;
    plan.stonewall = job.stonewall && copy == 0;
    if (fio) {
        plan.notBefore = job.startdelay;
        plan.lingers = true;
        plan.refillDepth = fio->refillDepth;
        plan.closingFlushes = job.end_fsync && fio->mayWrite ? job.nrfiles : 0;
    } else {
        plan.delay = job.startdelay;
        plan.closingFlushes = job.end_fsync;
        if (job.number_ios && (job.requests || job.time_based)) {
            plan.requests = std::min(plan.requests, job.number_ios);
        }
    }
    plan.endless = job.time_based && plan.requests == NoLimit;
    return plan;
}

/** On a zoned drive, a job without zones has the conventional namespace. */
uint64_t
plainCapacityFor(const JobConfig &job, const JobTarget &drive)
{
    if (drive.zones.count == 0 || job.zonemode == "zbd") {
        return drive.capacitySectors;
    }
    if (drive.zones.first.value > 0) {
        return drive.zones.first.value;
    }
    if (JobShape(job).readShare < 1) {
        refuseSetting("rw", job.rw + " cannot go anywhere it likes on a zoned "
                                     "drive; add zonemode=zbd");
    }
    return drive.capacitySectors;
}

} // namespace

std::vector<PlannedSource>
copiesOf(const JobConfig &job, const JobTarget &drive, uint64_t seed,
         uint32_t stream, uint64_t runLimit)
{
    const auto fio =
        followsFio(job) ? std::make_shared<const FioRules>(job) : nullptr;
    const uint64_t capacitySectors = plainCapacityFor(job, drive);
    const uint64_t largest = JobShape(job).largestTransfer();
    std::vector<PlannedSource> copies(job.numjobs);
    for (uint32_t copy = 0; copy < job.numjobs; ++copy) {
        auto &[source, plan, zoned] = copies[copy];
        plan = planOf(job, fio.get(), copy);
        plan.largestTransfer = largest;
        if (job.zonemode == "zbd") {
            zoned.emplace(job, copy, drive.zones, capacitySectors);
        }
        if (fio) {
            const auto generator =
                zoned ? std::make_shared<FioGenerator>(
                            std::make_shared<const FioRules>(zoned->plain),
                            zoned->plainSectors(), seed, stream + copy)
                      : std::make_shared<FioGenerator>(
                            fio, capacitySectors, seed, stream + copy, copy);
            generator->checkReadBack(
                std::min(plan.requests, runLimit / job.numjobs));
            source = generator;
        } else {
            source = std::make_shared<Generator>(job, capacitySectors, seed,
                                                 stream + copy, copy);
        }
        if (job.fdp) {
            source = std::make_shared<PlacedSource>(
                source, job, drive.placement,
                Random(seed, Purpose::Workload, stream + copy, job.randseed,
                       1));
        }
    }
    return copies;
}

bool
resumesByCount(const JobConfig &job)
{
    if (job.ramp_time || !followsFio(job)) {
        return !job.ramp_time;
    }
    const FioRules rules(job);
    return !job.thinktime && job.zonemode == "none" &&
           rules.refillDepth + 1 == job.iodepth &&
           !(rules.mixed() && RateLimits(rules).any());
}

} // namespace gemflash
