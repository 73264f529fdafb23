#pragma once

#include <map>

#include "gemflash/media/flash_path.hh"

namespace gemflash
{

/** The spread of erase counts over the blocks that left the factory good. */
class Wear
{
  public:
    explicit Wear(const FlashPath &path);

    void readSummary(Readings &into) const;
    /** The blocks in each of a bounded number of equal ranges. */
    void readSeries(Readings &into) const;

  private:
    /** By erase count. */
    std::map<uint32_t, uint64_t> blocks;
};

/** The blocks' erases, over all that they are rated for. */
double shareOfLifeUsed(const FlashPath &path);

} // namespace gemflash
