#pragma once

#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** tR and tPROG for each page of a block. */
struct PageTimes
{
    explicit PageTimes(const DieSettings &settings);

    std::vector<Time> read;
    std::vector<Time> program;
};

} // namespace gemflash
