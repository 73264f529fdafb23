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

    /**
     * Parses a chunk; an empty one ends the file. Returns false at a damaged
     * record, unless such records are skipped.
     */
    bool feed(std::string_view chunk);

    uint64_t badRecords = 0;
    /** The first damaged record: its offset in the file, and what is wrong. */
    uint64_t badPosition = 0;
    std::string problem;

  private:
    struct Event;

    const char *add(const Event &event);
    bool reject(size_t at, const char *why);

    const bool skipping;
    RecordCollector &collector;
    std::string pending;
    /** The offset in the file at which `pending` starts. */
    uint64_t position = 0;
    /** True while searching for the next record after a damaged one. */
    bool lost = false;
};

} // namespace gemflash
