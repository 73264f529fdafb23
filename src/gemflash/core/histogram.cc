#include "gemflash/core/histogram.hh"

#include <cmath>

namespace gemflash
{

double
Histogram::mean() const
{
    return _count ? double(sum) / double(_count) : 0;
}

Time
Histogram::middleOf(size_t bucket)
{
    const size_t shift = std::max<size_t>(bucket >> Precision, 1) - 1;
    return ((bucket - (shift << Precision)) << shift) + (Time(1) << shift) / 2;
}

Time
Histogram::percentile(double share) const
{
    const auto rank = uint64_t(std::ceil(share * double(_count)));
    if (rank >= _count) {
        return most;
    }
    size_t bucket = 0;
    for (uint64_t seen = buckets[0]; seen < rank; seen += buckets[bucket]) {
        ++bucket;
    }
    return std::clamp(middleOf(bucket), least, most);
}

void
Histogram::describe(StatGroup &group, const std::string &name) const
{
    group.derive(name + ".mean", StatUnit::Picosecond, "Mean latency",
                 [this] { return mean(); });
    const std::pair<const char *, double> points[] = {{".p50", 0.5},
                                                      {".p99", 0.99},
                                                      {".p999", 0.999},
                                                      {".p9999", 0.9999},
                                                      {".max", 1}};
    for (const auto &point : points) {
        group.derive(
            name + point.first, StatUnit::Picosecond, "Latency percentile",
            [this, point] { return double(percentile(point.second)); });
    }
}

} // namespace gemflash
