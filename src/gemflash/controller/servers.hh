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
        Time &free = *std::min_element(freeAt.begin(), freeAt.end());
        busy += length;
        // A queue that outlasts the clock must not wrap round.
        free = std::min(std::max(free, now) + length, Never / 64 * 63);
        return free;
    }

    /** Summed over the units. */
    Time busy = 0;

  private:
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
