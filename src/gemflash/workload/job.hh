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

/** START, COPY and FILE of files_at, in bytes; zeros if it is empty. */
std::array<uint64_t, 3> placementOf(const std::string &text);

/** The keys that version 0.1.0 lacked: those that it sets, or the others. */
std::vector<std::string> laterKeys(const JobConfig &config, bool set);

/** Whether it asks for fio's rules, or for anything that only they have. */
bool followsFio(const JobConfig &config);

/** Reads a whole amount such as 4k, or refuses the setting `key`. */
uint64_t fioAmount(const char *key, const std::string &text);

/** Cuts a setting's text at each separator, and drops its blanks. */
std::vector<std::string> partsOf(const std::string &text, char separator);

/** For a message about a region that goes past the drive's end. */
std::string driveEnd(uint64_t capacitySectors);

/** An entry of a weighted table. `upTo` is the cumulative probability. */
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

/** How a random job's offsets are distributed over its region. */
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

/**
 * A job's options, parsed into numbers that do not depend on the drive. The
 * constructor refuses bad ones.
 */
struct JobShape
{
    /** Sizes are in sectors. */
    struct Direction
    {
        std::vector<Weighted<uint64_t>> sizes;
        uint64_t least = 0;
        uint64_t largest = 0;
        uint64_t alignment = 0;
        /** 0 sets no limit. */
        uint64_t requestsPerSecond = 0;
        uint64_t bytesPerSecond = 0;

        double meanSectors() const;
        bool limited() const { return requestsPerSecond || bytesPerSecond; }
    };

    /** A size or offset, given in bytes, in zones or as a share of the drive.
     */
    struct Extent
    {
        uint64_t bytes = 0;
        double share = 0;
        uint64_t zones = 0;
    };

    explicit JobShape(const JobConfig &config);

    bool uses(Op op) const;
    /** Every direction in use has a limited rate. */
    bool paced() const;
    /** In sectors, over the directions in use. */
    uint64_t largestTransfer() const;

    bool random;
    /** The share of requests that are reads. The rest are of kind `change`. */
    double readShare = 0;
    Op change = Op::Write;
    /** Each write follows a trim of the same addresses. */
    bool trimsFirst = false;
    /** For reads, writes and trims. */
    std::array<Direction, 3> directions;
    Locality locality;
    Extent offset, increment;
    std::optional<Extent> size, ioSize;
};

} // namespace gemflash
