#include "gemflash/core/histogram.hh"

#include <cmath>

namespace gemflash
{

void
Histogram::widen(Time latency)
{
    least = std::min(least, latency);
    most = std::max(most, latency);
    buckets.resize(bucketOf(most) + 1);
}

void
Histogram::add(const Histogram &other)
{
    if (other._count == 0) {
        return;
    }
    widen(other.least);
    widen(other.most);
    for (size_t i = bucketOf(other.least); i < other.buckets.size(); ++i) {
        buckets[i] += other.buckets[i];
    }
    _count += other._count;
    carried += other.carried + __builtin_add_overflow(sum, other.sum, &sum);
}

double
Histogram::mean() const
{
    return _count ? double(total()) / double(_count) : 0;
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
    return std::clamp(middleOfBucket<Precision>(bucket), least, most);
}

void
Histogram::describe(StatGroup &group, const std::string &name) const
{
    describe(group, name, [this]() -> const Histogram & { return *this; });
}

void
Histogram::describe(StatGroup &group, const std::string &name,
                    const std::function<const Histogram &()> &get)
{
    group.derive(name + ".mean", StatUnit::Picosecond, "Mean latency",
                 [get] { return get().mean(); });
    const std::pair<const char *, double> points[] = {{".p50", 0.5},
                                                      {".p99", 0.99},
                                                      {".p999", 0.999},
                                                      {".p9999", 0.9999},
                                                      {".max", 1}};
    for (const auto &point : points) {
        group.derive(
            name + point.first, StatUnit::Picosecond, "Latency percentile",
            [get, point] { return double(get().percentile(point.second)); });
    }
}

} // namespace gemflash
