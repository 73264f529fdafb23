#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/log_buckets.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** Latencies, with an exact mean and percentiles within 0.1%. */
class Histogram
{
  public:
    void add(Time latency)
    {
        const size_t bucket = bucketOf(latency);
        if (latency < least || latency > most) {
            widen(latency);
        }
        ++buckets[bucket];
        ++_count;
        carried += __builtin_add_overflow(sum, latency, &sum);
    }

    void add(const Histogram &other);

    uint64_t count() const { return _count; }
    Wide total() const { return Wide(carried) << 64 | sum; }
    /** mean() and percentile() are 0 while there is no sample. */
    double mean() const;
    Time percentile(double share) const;

    /** Adds NAME.mean, NAME.p50 and the like to `group`. */
    void describe(StatGroup &group, const std::string &name) const;
    /** The same, for a histogram that `get` builds when it is read. */
    static void describe(StatGroup &group, const std::string &name,
                         const std::function<const Histogram &()> &get);

  private:
    /** Each power of two is cut into 2^Precision buckets. */
    static constexpr unsigned Precision = 9;

    static size_t bucketOf(Time value) { return logBucket<Precision>(value); }

    void widen(Time latency);

    std::vector<uint64_t> buckets;
    uint64_t _count = 0;
    Time sum = 0;
    /** The upper 64 bits of the sum. */
    uint64_t carried = 0;
    Time least = Never;
    Time most = 0;
};

} // namespace gemflash
