#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** Like units that share one first-come, first-served queue. */
class Servers
{
  public:
    explicit Servers(size_t count = 1) : freeAt(count) {}

    /** Books the unit that is free first, and returns when the work ends. */
    Time book(Time now, Time length)
    {
        busy += length;
        // A queue that outlasts the clock must not wrap round.
        const Time end =
            std::min(std::max(freeAt.front(), now) + length, Never / 64 * 63);
        // It sinks to its place, with no branch that could be mispredicted.
        Time later = end;
        Time *free = freeAt.data();
        for (; free != &freeAt.back(); ++free) {
            *free = std::min(later, free[1]);
            later += free[1] - *free;
        }
        *free = later;
        return end;
    }

    /** Summed over the units. */
    Time busy = 0;

  private:
    /** The earliest first. */
    std::vector<Time> freeAt;
};

/** Several Servers, of which each piece of work needs a certain one. */
class ServerGroup : public std::vector<Servers>
{
  public:
    using std::vector<Servers>::vector;

    double meanBusy() const
    {
        double sum = 0;
        for (const Servers &one : *this) {
            sum += double(one.busy) / double(size());
        }
        return sum;
    }

    double mostBusy() const
    {
        Time most = 0;
        for (const Servers &one : *this) {
            most = std::max(most, one.busy);
        }
        return double(most);
    }

    void resetBusy()
    {
        for (Servers &one : *this) {
            one.busy = 0;
        }
    }
};

} // namespace gemflash
