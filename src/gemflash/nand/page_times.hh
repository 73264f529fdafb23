#pragma once

#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** tR and tPROG for each page of a block. */
struct PageTimes
{
    explicit PageTimes(const DieSettings &settings);

    Time read(uint32_t page) const { return reads[page & readMask]; }
    Time program(uint32_t page) const { return programs[page & programMask]; }

    std::vector<Time> reads;
    std::vector<Time> programs;

  private:
    /** 0 where all pages are alike, which keeps the table out of the cache. */
    uint32_t readMask;
    uint32_t programMask;
};

} // namespace gemflash
