#pragma once

#include "gemflash/core/stats.hh"
#include "gemflash/drive/interval_latencies.hh"

namespace gemflash
{

/**
 * A run in equal intervals, which merge in pairs when there are too many. It
 * has no events: the first completion after an interval's end closes it.
 */
class History
{
  public:
    /** Since the start of the run, but for the free groups. */
    struct Totals
    {
        double completed = 0;
        /** Summed over those completed, as is each stage. */
        double latency = 0;
        std::array<double, StageNames.size()> stages{};
        double bytesRead = 0;
        double bytesWritten = 0;
        double bytesProgrammed = 0;
        double freeGroups = 0;
    };

    /** With an `interval` of 0 it picks its own. */
    void start(Time now, Time interval)
    {
        origin = now;
        width = interval > 0 ? interval : Microsecond;
        mostIntervals = interval > 0 ? 4096 : 64;
        due = now + width;
    }

    /** An interval includes its end. */
    bool overdue(Time now) const { return now > due; }

    /** Closes the intervals that ended before `now`. */
    void close(Time now, const Totals &totals);

    /** The open interval comes last, and ends at `end` with `totals`. */
    void read(Readings &into, Time end, const Totals &totals) const;

    /** The requests of the open interval. */
    IntervalLatencies latencies;

  private:
    struct Interval
    {
        /** Grows to include the one that follows it. */
        void absorb(const Interval &next);
        void read(Readings &into, size_t row, Time end) const;

        Totals totals;
        IntervalLatencies::Tallies tallies;
    };

    size_t mostIntervals = 0;
    Time due = Never;
    Time origin = 0;
    Time width = 0;
    std::vector<Interval> closed;
};

} // namespace gemflash
