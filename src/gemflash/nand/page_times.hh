#pragma once

#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** tR and tPROG for each page of a block. */
struct PageTimes
{
    explicit PageTimes(const DieSettings &settings);

    Time read(uint32_t page) const { return anyRead ? anyRead : reads[page]; }
    Time program(uint32_t page) const
    {
        return anyProgram ? anyProgram : programs[page];
    }

    std::vector<Time> reads;
    std::vector<Time> programs;

  private:
    /** Where all pages are alike, which spares the cache a table; else 0. */
    Time anyRead;
    Time anyProgram;
};

} // namespace gemflash
