#include "gemflash/drive/interval_latencies.hh"

#include <cmath>

namespace gemflash
{

void
IntervalLatencies::Tally::add(const Tally &other)
{
    count += other.count;
    bytes += other.bytes;
    most = std::max(most, other.most);
    const auto added = buckets.insert(buckets.end(), other.buckets.begin(),
                                      other.buckets.end());
    std::inplace_merge(buckets.begin(), added, buckets.end());
    size_t kept = 0;
    for (const auto &bucket : buckets) {
        if (kept > 0 && buckets[kept - 1].first == bucket.first) {
            buckets[kept - 1].second += bucket.second;
        } else {
            buckets[kept++] = bucket;
        }
    }
    buckets.resize(kept);
}

Time
IntervalLatencies::Tally::percentile(double share) const
{
    const auto rank = uint64_t(std::ceil(share * double(count)));
    uint64_t seen = 0;
    for (const auto &[bucket, requests] : buckets) {
        seen += requests;
        if (seen >= rank && rank < count) {
            return std::min(middleOfBucket<Precision>(bucket), most);
        }
    }
    return most;
}

IntervalLatencies::Tallies
IntervalLatencies::tallies() const
{
    Tallies all(open.size());
    for (size_t index = 0; index < open.size(); ++index) {
        const Open &own = open[index];
        const auto end =
            own.buckets.begin() + logBucket<Precision>(own.most) + 1;
        Tally &tally = all[index];
        tally.bytes = own.bytes;
        tally.most = own.most;
        tally.buckets.reserve(end - own.buckets.begin() -
                              std::count(own.buckets.begin(), end, 0));
        for (auto at = own.buckets.begin(); at != end; ++at) {
            if (*at > 0) {
                tally.count += *at;
                tally.buckets.emplace_back(at - own.buckets.begin(), *at);
            }
        }
    }
    return all;
}

} // namespace gemflash
