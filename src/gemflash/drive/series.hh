#pragma once

#include <initializer_list>

#include "gemflash/core/stats.hh"

namespace gemflash
{

/**
 * Adds a row to a table of the result, as "series.TABLE.COLUMN.ROW". A table's
 * length varies, so stats.txt has none. Times are in picoseconds.
 */
inline void
addRow(Readings &into, const std::string &table, size_t row,
       std::initializer_list<std::pair<const char *, double>> cells)
{
    for (const auto &[column, value] : cells) {
        into.push_back(
            {"series." + table + '.' + column + '.' + std::to_string(row),
             StatUnit::Ratio, "", value});
    }
}

} // namespace gemflash
