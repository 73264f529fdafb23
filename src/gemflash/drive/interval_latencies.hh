#pragma once

#include <vector>

#include "gemflash/controller/request.hh"
#include "gemflash/core/log_buckets.hh"

namespace gemflash
{

/** The requests of one interval, by tenant and kind, with latencies to 2%. */
class IntervalLatencies
{
  public:
    /** Later tenants count in the whole, but not by themselves. */
    static constexpr uint32_t MostTenants = 32;
    static constexpr uint32_t Kinds = 3;

    /** Some requests. Its buckets are in order, and none is empty. */
    struct Tally
    {
        void add(const Tally &other);
        Time percentile(double share) const;

        uint64_t count = 0;
        uint64_t bytes = 0;
        Time most = 0;
        std::vector<std::pair<uint32_t, uint64_t>> buckets;
    };

    /** By tenant, and then by read, write and other. */
    using Tallies = std::vector<Tally>;

    void add(const BlockCommand &command, uint64_t bytes, Time latency)
    {
        const size_t index =
            std::min<size_t>(command.issuer.tenant, MostTenants) * Kinds +
            std::min<size_t>(size_t(command.op), Kinds - 1);
        if (index >= open.size()) {
            open.resize(index + 1);
        }
        Open &own = open[index];
        own.bytes += bytes;
        own.most = std::max(own.most, latency);
        ++own.buckets[logBucket<Precision>(latency)];
    }

    Tallies tallies() const;
    void clear() { std::fill(open.begin(), open.end(), Open()); }

  private:
    /** Each power of two is cut into 2^Precision buckets. */
    static constexpr unsigned Precision = 5;

    struct Open
    {
        uint64_t bytes = 0;
        Time most = 0;
        std::array<uint64_t, (65 - Precision) << Precision> buckets{};
    };

    std::vector<Open> open;
};

} // namespace gemflash
