#pragma once

#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/drive/series.hh"

namespace gemflash
{

/** Adds the table "zones". Neighbours that are alike share a row. */
inline void
readZoneSeries(const ZoneTable &table, Readings &into)
{
    size_t row = 0;
    for (uint32_t first = 0, end = 1; first < table.layout.count; ++end) {
        const ZoneTable::Zone &zone = table[first];
        if (end < table.layout.count && table[end].state == zone.state &&
            table[end].written == zone.written) {
            continue;
        }
        addRow(into, "zones", row++,
               {{"first", first},
                {"count", end - first},
                {"state", double(zone.state)},
                {"bytes_written", double(zone.written * SectorBytes)}});
        first = end;
    }
}

} // namespace gemflash
