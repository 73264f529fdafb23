#pragma once

#include <array>

#include "gemflash/controller/request.hh"
#include "gemflash/core/settings.hh"

namespace gemflash
{

struct JobConfig : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/workload/job.def"
};

/** A value and the share of draws that give it or an earlier one. */
template <class Value> struct Weighted
{
    Value value;
    double upTo;
};

/** Finds the entry for a fraction in [0, 1). */
template <class Value>
const Value &
pick(const std::vector<Weighted<Value>> &table, double fraction)
{
    size_t index = 0;
    while (index + 1 < table.size() && fraction >= table[index].upTo) {
        ++index;
    }
    return table[index].value;
}

/** Where in its region a random job goes. */
struct Locality
{
    enum class Kind : uint8_t
    {
        Uniform,
        Zipf,
        Pareto,
        Zoned
    };

    /** In fractions of the region. */
    struct Zone
    {
        double from;
        double to;
    };

    Kind kind = Kind::Uniform;
    double parameter = 0;
    std::vector<Weighted<Zone>> zones;
};

/** What a job's words mean, whatever the drive. Making one checks them. */
struct JobShape
{
    /** Sizes are in sectors. */
    struct Direction
    {
        std::vector<Weighted<uint64_t>> sizes;
        uint64_t largest = 0;
        uint64_t alignment = 0;
        /** 0 sets no limit. */
        uint64_t requestsPerSecond = 0;
        uint64_t bytesPerSecond = 0;
    };

    /** So many bytes, or a share of the drive. */
    struct Extent
    {
        uint64_t bytes = 0;
        double share = 0;
    };

    explicit JobShape(const JobConfig &config);

    bool uses(Op op) const;
    /** Every direction in use has a limited rate. */
    bool paced() const;

    bool random;
    /** Of requests; the others are `change`. */
    double readShare = 0;
    Op change = Op::Write;
    /** For reads, writes and trims. */
    std::array<Direction, 3> directions;
    Locality locality;
    Extent offset, increment;
    std::optional<Extent> size, ioSize;
};

} // namespace gemflash
