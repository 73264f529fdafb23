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
    /**
     * The one time of a die whose pages are all alike, or else 0. With
     * hundreds of dies, a look in the table would miss the processor's cache.
     */
    Time anyRead;
    Time anyProgram;
};

} // namespace gemflash
