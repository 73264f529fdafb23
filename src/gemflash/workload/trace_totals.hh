#pragma once

#include "gemflash/workload/lengths.hh"
#include "gemflash/workload/record.hh"

namespace gemflash
{

/** Summary statistics of a trace. Times are in picoseconds. */
struct TraceTotals
{
    struct Device
    {
        uint64_t requests = 0;
        uint64_t end = 0;
    };

    /** The times of a new file need not follow those of the one before. */
    void add(const Record *records, size_t count, bool opensFile);

    /** Both by Op, with PassedThrough last. */
    std::array<uint64_t, OpNames.size() + 1> counts{};
    std::array<Wide, OpNames.size() + 1> bytes{};
    Lengths lengths;
    std::vector<Device> devices;
    /**
     * Where the highest read or write ends. Trims are left out, as they may
     * name more than was ever used.
     */
    uint64_t endAddress = 0;
    uint64_t sequential = 0;
    uint64_t unaligned = 0;
    uint64_t zeroLength = 0;
    uint64_t fua = 0;
    /** Writes with a handle other than 0. */
    uint64_t placed = 0;

    Wide first = ~Wide(0);
    Wide last = 0;
    Wide longestGap = 0;
    Wide longestStepBack = 0;
    uint64_t outOfOrder = 0;
    uint64_t simultaneous = 0;

  private:
    void addTime(Wide time);
    void addRequest(const Record &record);

    bool hasPrevious = false;
    Wide previous = 0;
    uint64_t previousEnd = ~uint64_t(0);
};

} // namespace gemflash
