#pragma once

#include "gemflash/workload/record.hh"

namespace gemflash
{

/**
 * Parses blktrace's binary output, of either byte order, in chunks cut
 * anywhere. The layout is Linux's struct blk_io_trace, version 7.
 */
class BlktraceParser
{
  public:
    BlktraceParser(bool skipBadRecords, RecordCollector &into)
        : skipping(skipBadRecords), collector(into)
    {}

    /** An empty chunk ends the file. False at damage, unless skipping. */
    bool feed(std::string_view chunk);

    uint64_t badRecords = 0;
    /** About the first damage: the byte at which it starts, and what. */
    uint64_t badPosition = 0;
    std::string problem;

  private:
    struct Event;

    const char *add(const Event &event);
    bool reject(size_t at, const char *why);

    const bool skipping;
    RecordCollector &collector;
    std::string pending;
    /** Of `pending` in the file. */
    uint64_t position = 0;
    /** Looking for the next record after damage. */
    bool lost = false;
};

} // namespace gemflash
