#pragma once

#include "gemflash/core/stats.hh"

namespace gemflash
{

/**
 * Running totals at the ends of equal intervals, which merge in pairs as the
 * run grows. It has no events: the first completion after an interval's end
 * closes it.
 */
class History
{
  public:
    struct Totals
    {
        double completed;
        /** Summed over those completed. */
        double latency;
        double bytesRead;
        double bytesWritten;
        double bytesProgrammed;
    };

    void start(Time now)
    {
        origin = now;
        due = now + width;
    }

    /** An interval includes its end. */
    bool overdue(Time now) const { return now > due; }
    /** Closes the intervals that ended before `now`. */
    void close(Time now, const Totals &totals);
    /** The open interval comes last, and ends at `end` with `totals`. */
    void read(Readings &into, Time end, const Totals &totals) const;

  private:
    static constexpr size_t MostIntervals = 64;

    Time due = Never;
    Time origin = 0;
    Time width = Microsecond;
    std::vector<Totals> closed;
};

} // namespace gemflash
