#pragma once

#include "gemflash/core/random.hh"
#include "gemflash/ftl/placement_layout.hh"
#include "gemflash/workload/job.hh"
#include "gemflash/workload/source.hh"

namespace gemflash
{

/** Gives another source's writes the handles of a job's fdp keys. */
class PlacedSource : public Source
{
  public:
    /** Throws InputError for a list that cannot be read. */
    PlacedSource(std::shared_ptr<Source> plain, const JobConfig &job,
                 const PlacementLayout &drive, Random draws);

    bool next(TimedCommand &into) override;
    bool watchesClock() const override { return source->watchesClock(); }
    void setClock(Time now) override { source->setClock(now); }
    Writing writing(uint64_t requests) const override
    {
        return source->writing(requests);
    }
    Rehearsal rehearsal() const override;

  private:
    std::shared_ptr<Source> source;
    std::vector<uint16_t> placements;
    bool atRandom;
    Random random;
    size_t turn = 0;
};

} // namespace gemflash
