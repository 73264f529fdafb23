#include "gemflash/drive/host_stats.hh"

#include <cmath>

#include "gemflash/drive/series.hh"

namespace gemflash
{

HostStats::HostStats(Time historyInterval, FlashTotals flash)
    : interval(historyInterval), addFlashTotals(std::move(flash))
{
    derive("time", StatUnit::Picosecond,
           "From the first submission to the last completion",
           [this] { return double(span(0)); });
    Histogram::describe(
        *this, "latency", [this]() -> auto & { return all(); });
    timing.read.describe(*this, "latency.read");
    timing.write.describe(*this, "latency.write");
    for (size_t i = 0; i < StageNames.size(); ++i) {
        derive(std::string("breakdown.") + StageNames[i], StatUnit::Picosecond,
               "The stage's part of the mean latency", [this, i] {
                   return double(timing.bands.total(i)) /
                          double(std::max<uint64_t>(1, all().count()));
               });
    }
    for (size_t i = 0; i < StageNames.size(); ++i) {
        derive(std::string("tail_breakdown.") + StageNames[i],
               StatUnit::Picosecond,
               "The stage's part of the slowest 1%'s mean latency",
               [this, i] { return tail()[i]; });
    }
}

void
HostStats::begin(Time now)
{
    ++submitted;
    if (timing.first == Never) {
        timing.first = now;
        timing.history.start(now, interval);
    }
}

void
HostStats::end(const Request &request, Time latency, Time now)
{
    const BlockCommand &command = request.command;
    const bool good = request.outcome == Outcome::Success;
    const uint64_t bytes = good ? command.sectors * SectorBytes : 0;
    if (timing.history.overdue(now)) {
        timing.history.close(now, totals());
    }
    ++completed;
    failed += !good;
    timing.last = now;
    timing.bands.add(latency, request.clock);
    timing.history.latencies.add(command, command.op >= Op::Trim ? 0 : bytes,
                                 latency);
    if (command.op == Op::Read) {
        ++reads;
        unmappedReads += request.unmapped;
        bytesRead += bytes;
        timing.read.add(latency);
    } else if (command.op == Op::Write) {
        ++writes;
        fuaWrites += command.fua;
        bytesWritten += bytes;
        timing.write.add(latency);
    } else {
        trims += command.op == Op::Trim;
        flushes += command.op == Op::Flush;
        timing.other.add(latency);
    }
}

void
HostStats::restart(Time now, uint64_t inFlight)
{
    reset();
    timing = {};
    if (inFlight > 0) {
        begin(now);
        submitted += inFlight - 1;
    }
}

const Histogram &
HostStats::all() const
{
    if (timing.all.count() != completed.value()) {
        timing.all = timing.read;
        timing.all.add(timing.write);
        timing.all.add(timing.other);
    }
    return timing.all;
}

History::Totals
HostStats::totals() const
{
    const auto count = double(completed.value());
    const auto latency = double(timing.read.total() + timing.write.total() +
                                timing.other.total());
    History::Totals sums;
    sums.completed = count;
    sums.latency = count > 0 ? std::round(latency / count * count) : 0;
    sums.stages = timing.bands.totals();
    sums.bytesRead = double(bytesRead.value());
    sums.bytesWritten = double(bytesWritten.value());
    addFlashTotals(sums);
    return sums;
}

LatencyBands::Stages
HostStats::tail() const
{
    return timing.bands.meanOfSlowest(divideUp(all().count(), 100),
                                      all().percentile(0.99));
}

void
HostStats::readSeries(Readings &into) const
{
    if (all().count() == 0) {
        return;
    }
    constexpr std::array Shares{0.01,  0.1,    0.25,   0.5,    0.65,   0.8,
                                0.9,   0.95,   0.98,   0.99,   0.995,  0.998,
                                0.999, 0.9995, 0.9998, 0.9999, 0.99999};
    for (size_t i = 0; i < Shares.size(); ++i) {
        const double share = Shares[i];
        addRow(into, "percentiles", i,
               {{"share", share},
                {"all", double(all().percentile(share))},
                {"read", double(timing.read.percentile(share))},
                {"write", double(timing.write.percentile(share))}});
    }
    timing.bands.read(into);
    timing.history.read(into, timing.last, totals());
}

} // namespace gemflash
