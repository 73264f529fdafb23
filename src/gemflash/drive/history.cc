#include "gemflash/drive/history.hh"

#include "gemflash/drive/series.hh"

namespace gemflash
{

void
History::close(Time now, const Totals &totals)
{
    while (overdue(now)) {
        closed.push_back(totals);
        if (closed.size() == MostIntervals) {
            for (size_t i = 0; i < MostIntervals / 2; ++i) {
                closed[i] = closed[2 * i + 1];
            }
            closed.resize(MostIntervals / 2);
            width *= 2;
        }
        due += width;
    }
}

void
History::read(Readings &into, Time end, const Totals &totals) const
{
    for (size_t i = 0; i <= closed.size(); ++i) {
        const bool open = i == closed.size();
        const Totals &at = open ? totals : closed[i];
        addRow(into, "history", i,
               {{"end", double(open ? end - origin : (i + 1) * width)},
                {"completed", at.completed},
                {"latency", at.latency},
                {"bytes_read", at.bytesRead},
                {"bytes_written", at.bytesWritten},
                {"bytes_programmed", at.bytesProgrammed}});
    }
}

} // namespace gemflash
