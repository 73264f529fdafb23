#include "gemflash/drive/history.hh"

#include <utility>

#include "gemflash/core/errors.hh"
#include "gemflash/drive/series.hh"

namespace gemflash
{

void
History::Interval::absorb(const Interval &next)
{
    totals = next.totals;
    tallies.resize(std::max(tallies.size(), next.tallies.size()));
    for (size_t i = 0; i < next.tallies.size(); ++i) {
        tallies[i].add(next.tallies[i]);
    }
}

void
History::close(Time now, const Totals &totals)
{
    IntervalLatencies::Tallies tallies = latencies.tallies();
    latencies.clear();
    while (overdue(now)) {
        closed.push_back({totals, std::exchange(tallies, {})});
        if (closed.size() == mostIntervals) {
            for (size_t i = 0; i < mostIntervals / 2; ++i) {
                Interval pair = std::move(closed[2 * i]);
                pair.absorb(closed[2 * i + 1]);
                closed[i] = std::move(pair);
            }
            closed.resize(mostIntervals / 2);
            width *= 2;
        }
        due += width;
    }
}

void
History::Interval::read(Readings &into, size_t row, Time end) const
{
    using Tally = IntervalLatencies::Tally;
    constexpr uint32_t Kinds = IntervalLatencies::Kinds;
    Tally all;
    std::array<Tally, Kinds> byKind;
    std::vector<Tally> byTenant(divideUp(tallies.size(), Kinds));
    for (size_t i = 0; i < tallies.size(); ++i) {
        all.add(tallies[i]);
        byKind[i % Kinds].add(tallies[i]);
        byTenant[i / Kinds].add(tallies[i]);
    }
    const auto &[reads, writes, others] = byKind;
    addRow(into, "history", row,
           {{"end", double(end)},
            {"completed", totals.completed},
            {"latency", totals.latency},
            {"bytes_read", totals.bytesRead},
            {"bytes_written", totals.bytesWritten},
            {"bytes_programmed", totals.bytesProgrammed}});
    addRow(into, "intervals", row,
           {{"free_groups", totals.freeGroups},
            {"p50", double(all.percentile(0.5))},
            {"p99", double(all.percentile(0.99))},
            {"p999", double(all.percentile(0.999))},
            {"max", double(all.most)},
            {"read_p99", double(reads.percentile(0.99))},
            {"write_p99", double(writes.percentile(0.99))}});
    for (size_t i = 0; i < StageNames.size(); ++i) {
        addRow(into, "stages", row, {{StageNames[i], totals.stages[i]}});
    }
    // A tenant's table has only the rows in which it completed something.
    for (size_t i = 0;
         i < std::min<size_t>(byTenant.size(), IntervalLatencies::MostTenants);
         ++i) {
        if (const Tally &own = byTenant[i]; own.count > 0) {
            addRow(into, format("tenant_%zu", i), row,
                   {{"row", double(row)},
                    {"completed", double(own.count)},
                    {"bytes", double(own.bytes)},
                    {"p99", double(own.percentile(0.99))}});
        }
    }
}

void
History::read(Readings &into, Time end, const Totals &totals) const
{
    Interval last{totals, latencies.tallies()};
    size_t whole = closed.size();
    // A very short last interval joins the one before, as its rate is noise.
    if (whole > 0 && end - origin - whole * width < width / 2) {
        Interval both = closed[--whole];
        both.absorb(last);
        last = std::move(both);
    }
    for (size_t i = 0; i < whole; ++i) {
        closed[i].read(into, i, (i + 1) * width);
    }
    last.read(into, whole, end - origin);
}

} // namespace gemflash
