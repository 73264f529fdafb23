#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

enum class StatUnit : uint8_t
{
    Count,
    Byte,
    Picosecond,
    Joule,
    Ratio
};

/** One statistic's value at some moment. */
struct Reading
{
    std::string name;
    StatUnit unit;
    const char *meaning;
    double value;
};

using Readings = std::vector<Reading>;

/**
 * A component's statistics. Each is declared once, as a member of a struct
 * that derives from this, and reaches both stats.txt and the JSON result.
 */
class StatGroup
{
  public:
    StatGroup() = default;
    StatGroup(const StatGroup &) = delete;
    StatGroup &operator=(const StatGroup &) = delete;

    /** Adds a statistic that `compute` works out each time it is read. */
    void derive(std::string name, StatUnit unit, const char *meaning,
                std::function<double()> compute);
    /** Adds all that `part` has by now, each as PREFIX.NAME. */
    void include(const std::string &prefix, const StatGroup &part);
    /** From now on, `part`'s are added to those that have the same names. */
    void absorb(StatGroup &part) { absorbed = &part; }
    /** Throws InputError if a name would not do for a result or for gem5. */
    void checkNames(const std::string &owner) const;
    /** Appends every statistic, always in one order, under `prefix`. */
    void read(Readings &into, const std::string &prefix = "") const;
    void reset();

  private:
    friend class Counter;

    struct Entry
    {
        std::string name;
        StatUnit unit;
        const char *meaning;
        uint64_t *counter;
        std::function<double()> compute;
    };

    std::vector<Entry> entries;
    StatGroup *absorbed = nullptr;
};

/** A statistic that is counted. Counting costs only an integer addition. */
class Counter
{
  public:
    Counter(StatGroup *group, const char *name, StatUnit unit,
            const char *meaning)
    {
        group->entries.push_back({name, unit, meaning, &count, {}});
    }

    Counter(StatGroup *group, const char *name, const char *meaning)
        : Counter(group, name, StatUnit::Count, meaning)
    {}

    Counter(const Counter &) = delete;
    Counter &operator=(const Counter &) = delete;

    void operator++() { ++count; }
    void operator+=(uint64_t amount) { count += amount; }
    /** For a statistic that is the greatest of some amounts. */
    void raiseTo(uint64_t amount) { count = amount > count ? amount : count; }
    uint64_t value() const { return count; }

  private:
    uint64_t count = 0;
};

} // namespace gemflash
