#include "gemflash/nand/page_times.hh"

#include <algorithm>

namespace gemflash
{
namespace
{

/**
 * NANDFlashSim's MLC layouts: a block opens with two runs of fast pages and
 * ends with two of slow ones; between them slow and fast runs take turns.
 */
uint32_t
mlcType(uint32_t page, uint32_t pages, uint32_t run)
{
    if (page < 2 * run) {
        return 0;
    }
    return page + 2 * run >= pages ? 1 : 1 - page / run % 2;
}

uint32_t
typeOf(const DieSettings &die, uint32_t page)
{
    if (die.page_layout == "table") {
        return die.page_types[page % die.page_types.size()];
    }
    if (die.page_layout == "interleaved") {
        return page % die.bitsPerCell();
    }
    return mlcType(page, die.pages, die.page_layout == "paired" ? 2 : 1);
}

std::vector<Time>
byPage(const DieSettings &die, const std::vector<Time> &times,
       const std::string &timing)
{
    const auto [fastest, slowest] =
        std::minmax_element(times.begin(), times.end());
    std::vector<Time> all(die.pages, timing == "worst" ? *slowest : *fastest);
    if (timing == "varied" && times.size() > 1) {
        for (uint32_t page = 0; page < die.pages; ++page) {
            all[page] = times[typeOf(die, page)];
        }
    }
    return all;
}

Time
commonTime(const std::vector<Time> &times)
{
    return std::equal(times.begin() + 1, times.end(), times.begin()) ? times[0]
                                                                     : 0;
}

} // namespace

PageTimes::PageTimes(const DieSettings &settings)
    : reads(byPage(settings, settings.t_read, settings.timing)),
      programs(
          byPage(settings, settings.t_prog,
                 settings.wordLinePages() > 1 ? "worst" : settings.timing)),
      anyRead(commonTime(reads)), anyProgram(commonTime(programs))
{}

} // namespace gemflash
