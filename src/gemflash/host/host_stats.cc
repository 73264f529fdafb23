#include "gemflash/host/host_stats.hh"

namespace gemflash
{

HostStats::HostStats()
{
    derive("time", StatUnit::Picosecond,
           "From the first submission to the last completion",
           [this] { return double(span(0)); });
    timing.all.describe(*this, "latency");
    timing.read.describe(*this, "latency.read");
    timing.write.describe(*this, "latency.write");
    for (size_t i = 0; i < StageNames.size(); ++i) {
        derive(std::string("breakdown.") + StageNames[i], StatUnit::Picosecond,
               "The stage's part of the mean latency", [this, i] {
                   return double(timing.stages[i]) /
                          double(std::max<uint64_t>(1, timing.all.count()));
               });
    }
}

void
HostStats::begin(Time now)
{
    ++submitted;
    timing.first = std::min(timing.first, now);
}

void
HostStats::end(const Request &request, Time latency, Time now)
{
    const BlockCommand &command = request.command;
    const bool good = request.outcome == Outcome::Success;
    const uint64_t bytes = good ? command.sectors * SectorBytes : 0;
    ++completed;
    failed += !good;
    timing.last = now;
    timing.all.add(latency);
    for (size_t i = 0; i < StageNames.size(); ++i) {
        timing.stages[i] += request.clock.spent[i];
    }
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
        ++(command.op == Op::Trim ? trims : flushes);
    }
}

void
HostStats::restart(Time now, uint64_t inFlight)
{
    reset();
    timing = {};
    submitted += inFlight;
    timing.first = inFlight > 0 ? now : Never;
}

} // namespace gemflash
