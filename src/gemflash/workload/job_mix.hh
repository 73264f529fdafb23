#pragma once

#include "gemflash/core/random.hh"
#include "gemflash/ftl/ageing_load.hh"
#include "gemflash/workload/source.hh"

namespace gemflash
{

/** The writes and trims of a run's jobs, mixed as the run would mix them. */
class JobMix : public AgeingLoad
{
  public:
    explicit JobMix(uint64_t seed) : random(seed, Purpose::Precondition) {}

    /** `depth` is the job's, and stands in for a rate that it lacks. */
    void add(const Rehearsal &job, uint32_t depth)
    {
        // About what one request at a time achieves.
        constexpr double RatePerDepth = 10000;
        filled.push_back({job.first, job.sectors});
        anyWrites |= job.writes;
        if (job.commands) {
            sources.push_back(job.commands);
            tenants.push_back(Issuer::tenantFor(filled.size() - 1));
            ratesUpTo.push_back(
                (ratesUpTo.empty() ? 0 : ratesUpTo.back()) +
                job.share * (job.rate > 0 ? job.rate : depth * RatePerDepth));
        }
    }

    std::vector<Change> regions() const override { return filled; }
    bool writes() const override { return anyWrites; }

    Change next() override
    {
        TimedCommand drawn;
        const BlockCommand &command = drawn.command;
        while (command.op != Op::Write && command.op != Op::Trim) {
            const auto job =
                std::upper_bound(ratesUpTo.begin(), ratesUpTo.end() - 1,
                                 random.fraction() * ratesUpTo.back());
            if (!sources[job - ratesUpTo.begin()]->next(drawn)) {
                throw InputError("precondition: a job stops by itself, so it "
                                 "cannot age the drive; use steady");
            }
            drawn.command.issuer.tenant = tenants[job - ratesUpTo.begin()];
        }
        return {command.first, command.sectors, command.op == Op::Trim,
                command.issuer};
    }

  private:
    Random random;
    std::vector<Change> filled;
    bool anyWrites = false;
    std::vector<std::shared_ptr<Source>> sources;
    std::vector<uint16_t> tenants;
    /** For each source, the sum of its rate and those before it. */
    std::vector<double> ratesUpTo;
};

} // namespace gemflash
