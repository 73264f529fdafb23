#pragma once

#include "gemflash/core/random.hh"
#include "gemflash/workload/job.hh"

namespace gemflash
{

/** Zipf and Pareto draws over a file's blocks, with fio's approximations. */
class FioSkew
{
  public:
    FioSkew(const Locality &locality, uint64_t blocks);

    /** `shift` moves the hot blocks round the file. */
    uint64_t draw(Random &random, uint64_t shift) const;

  private:
    uint64_t zipfRank(double fraction) const;

    bool zipf = false;
    uint64_t count = 1;
    /** Zipf's theta, or the power that gives Pareto's law. */
    double exponent = 0;
    /** The weights of all ranks together, and of the first two. */
    double allWeight = 0;
    double twoWeight = 0;
    double tailSlope = 0;
};

} // namespace gemflash
