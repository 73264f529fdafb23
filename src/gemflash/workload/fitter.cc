#include "gemflash/workload/fitter.hh"

namespace gemflash
{

Fitter::Fitter(uint64_t capacitySectors, std::vector<uint64_t> deviceStarts,
               Clock limits)
    : capacity(capacitySectors), starts(std::move(deviceStarts)), clock(limits)
{}

inline BlockCommand
Fitter::place(const Record &record)
{
    // A transfer takes every sector it touches; a trim, only whole ones.
    constexpr uint64_t Slack = SectorBytes - 1;
    const bool trims = record.op == Op::Trim;
    uint64_t first = (record.offset + (trims ? Slack : 0)) / SectorBytes;
    const uint64_t end = (record.offset + record.bytes +
                          (!trims && record.bytes > 0 ? Slack : 0)) /
                         SectorBytes;
    uint64_t sectors = std::max(end, first) - first;
    first = record.op == Op::Flush ? 0 : first + starts.at(record.device);
    if (first + std::max<uint64_t>(sectors, 1) > capacity) {
        ++wrapped;
        sectors = std::min(sectors, capacity);
        first = std::min(first % capacity, capacity - sectors);
    }
    BlockCommand command(record.op, record.fua, {first}, sectors);
    command.issuer.placement = record.handle;
    return command;
}

bool
Fitter::fit(const Record *records, size_t count, double firstGap,
            TimedCommand *into)
{
    for (size_t i = 0; i < count; ++i) {
        if (clock.speed > 0) {
            // A double holds a gap of up to two hours exactly, in picoseconds.
            const double recorded = i == 0
                                        ? firstGap
                                        : double(records[i].nanoseconds -
                                                 records[i - 1].nanoseconds) *
                                                  Nanosecond +
                                              (records[i].picoseconds -
                                               records[i - 1].picoseconds);
            const double gap =
                std::min(recorded / clock.speed, clock.longestGap);
            if (double(now) + gap > clock.longestReplay) {
                return false;
            }
            now += Time(std::rint(gap));
        }
        into[i] = {now, place(records[i])};
        if (!tenants.empty()) {
            into[i].command.issuer.tenant = tenants.at(records[i].device);
        }
    }
    return true;
}

} // namespace gemflash
