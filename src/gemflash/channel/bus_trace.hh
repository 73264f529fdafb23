#pragma once

#include <fstream>
#include <string>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** A CSV file of every bus cycle. docs/nand.md gives the format. */
class BusTrace
{
  public:
    explicit BusTrace(const std::string &file);

    /** A "#" line, which tells a reader how to decode a channel. */
    void describe(const std::string &text);
    void record(uint32_t channel, Time start, Time end, const char *kind,
                uint32_t way, uint32_t die, int64_t value);
    /** Throws RunError if anything could not be written. */
    void flush();

  private:
    std::string path;
    std::ofstream out;
};

} // namespace gemflash
