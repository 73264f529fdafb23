#pragma once

#include "gemflash/core/histogram.hh"
#include "gemflash/drive/block_device.hh"
#include "gemflash/drive/history.hh"
#include "gemflash/drive/latency_bands.hh"

namespace gemflash
{

/** Requests as the host saw them. */
struct HostStats : StatGroup
{
    /** Fills in the flash's part of the history's totals. */
    using FlashTotals = std::function<void(History::Totals &)>;

    HostStats(Time historyInterval, FlashTotals flash);

    void begin(Time now);
    void end(const Request &request, Time latency, Time now);
    /** Requests in flight count as submitted again. */
    void restart(Time now, uint64_t inFlight);
    /** The latency distribution and the history. */
    void readSeries(Readings &into) const;
    /** From the first submission until `until`, or a later completion. */
    Time span(Time until) const
    {
        const Time last = std::max(timing.last, until);
        return last - std::min(timing.first, last);
    }

    /** Of the time from `since` until `now`, that before and after the work.
     */
    Time outside(Time since, Time flashBusyUntil, Time now) const
    {
        const Time end = std::clamp(flashBusyUntil, timing.last, now);
        return timing.first == Never ? 0 : timing.first - since + (now - end);
    }

    const Histogram &readLatencies() const { return timing.read; }
    const Histogram &writeLatencies() const { return timing.write; }

    Counter submitted{this, "submitted", "Requests submitted"};
    Counter completed{this, "completed", "Requests completed, well or not"};
    Counter reads{this, "reads", "Reads completed"};
    Counter writes{this, "writes", "Writes completed"};
    Counter trims{this, "trims", "Trims completed"};
    Counter flushes{this, "flushes", "Flushes completed"};
    Counter fuaWrites{this, "fua_writes", "Writes with force unit access"};
    Counter unmappedReads{this, "unmapped_reads",
                          "Reads of addresses that hold nothing"};
    Counter failed{this, "failed", "Requests that ended in an error"};
    Counter bytesRead{this, "bytes_read", StatUnit::Byte, "Read with success"};
    Counter bytesWritten{this, "bytes_written", StatUnit::Byte,
                         "Written with success"};

  private:
    const Histogram &all() const;
    History::Totals totals() const;
    LatencyBands::Stages tail() const;

    Time interval;
    FlashTotals addFlashTotals;
    struct Timing
    {
        Time first = Never;
        Time last = 0;
        History history;
        Histogram read;
        Histogram write;
        Histogram other;
        /** Of those three, as they were when last read. */
        mutable Histogram all;
        LatencyBands bands;
    } timing;
};

} // namespace gemflash
