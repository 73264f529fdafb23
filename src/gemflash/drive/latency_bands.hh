#pragma once

#include <map>

#include "gemflash/core/log_buckets.hh"
#include "gemflash/core/stages.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** Requests' stages, summed apart for each narrow band of latency. */
class LatencyBands
{
  public:
    using Stages = std::array<double, StageNames.size()>;

    /** The stages must sum to `latency`. */
    void add(Time latency, const StageClock &clock)
    {
        const size_t index = logBucket<Precision>(latency);
        if (index >= bands.size() || bands[index].total > Never - latency) {
            makeRoom(index);
        }
        Band &band = bands[index];
        ++band.count;
        band.total += latency;
        for (size_t i = 0; i < clock.spent.size(); ++i) {
            band.spent[i] += clock.spent[i];
        }
    }

    /** A stage's time, summed over all requests. */
    Wide total(size_t stage) const;
    Stages totals() const;
    /**
     * The mean stages of the slowest `count` requests, none of which took
     * less than `least`. They take a part of one band, at that band's mix.
     */
    Stages meanOfSlowest(uint64_t count, Time least) const;
    /** The count of each band that has any. */
    void read(Readings &into) const;

  private:
    /** Each power of two is cut into 2^Precision bands. */
    static constexpr unsigned Precision = 4;

    struct alignas(CacheLine) Band
    {
        uint64_t count = 0;
        Time total = 0;
        std::array<Time, StageNames.size()> spent{};
    };

    static double startOf(size_t band);
    void makeRoom(size_t index);
    Wide spentIn(size_t index, size_t stage) const;

    std::vector<Band> bands;
    /** By band: sums that were moved out before they outgrew 64 bits. */
    std::map<size_t, std::array<Wide, StageNames.size()>> carried;
};

} // namespace gemflash
