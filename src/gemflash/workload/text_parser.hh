#pragma once

#include "gemflash/workload/fields.hh"
#include "gemflash/workload/record.hh"

namespace gemflash
{

/** How a text trace is written. Python works it out from the first lines. */
struct LineLayout
{
    enum class Grammar : uint8_t
    {
        Columns,
        Blkparse,
        Iolog
    };

    /** What a number means in the op column. */
    enum class Flag : uint8_t
    {
        Nothing,
        ZeroReads,
        OneReads,
        OddWrites
    };

    Grammar grammar = Grammar::Columns;
    char separator = ',';
    /** Lines to skip at the start: titles and the header, which may recur. */
    uint64_t linesBefore = 0;
    std::string header;
    /** Fields to pass over at the start of a line, such as an index. */
    uint32_t lead = 0;
    /** Columns, from 0 after `lead`, or NoIndex. */
    uint32_t time = NoIndex;
    uint32_t op = NoIndex;
    uint32_t offset = NoIndex;
    uint32_t size = NoIndex;
    uint32_t device = NoIndex;
    uint32_t host = NoIndex;
    uint32_t fua = NoIndex;
    /** A name that may hold blanks, and so take up several fields. */
    uint32_t name = NoIndex;
    uint32_t leastFields = 0;
    uint32_t mostFields = NoIndex;
    Flag flag = Flag::Nothing;
    /** The time unit is 10^timeExponent ps, from 0 to 12. */
    uint8_t timeExponent = 0;
    /** In bytes. */
    uint32_t offsetUnit = 1;
    uint32_t sizeUnit = 1;
    bool skipBadLines = false;
};

/** Parses a text trace that arrives in chunks cut anywhere. */
class TextParser
{
  public:
    static constexpr size_t LongestLine = 65536;

    TextParser(LineLayout layout, RecordCollector &into);

    /**
     * Parses a chunk; an empty one ends the file. Returns false at a bad line,
     * unless such lines are skipped.
     */
    bool feed(std::string_view chunk);

    /** The pauses in a fio log, which are not replayed. */
    uint64_t waits = 0;
    uint64_t badLines = 0;
    /** The first bad line: its number, its text and what is wrong. */
    uint64_t badNumber = 0;
    std::string badText;
    std::string problem;

  private:
    /** What is wrong with a line, or null if nothing is. */
    using Problem = const char *;

    /** The fast path: consumes the PlainLines at the front of the chunk. */
    void takePlainLines(std::string_view &chunk);
    /**
     * A faster parse() for `plain`. If anything is unusual, it changes nothing
     * and returns false.
     */
    bool parsePlain();
    bool take(std::string_view line);
    Problem parse(std::string_view line);
    Problem parseColumns();
    Problem parseBlkparse();
    Problem parseIolog();
    Problem readTime(std::string_view text);
    Problem readExtent(std::string_view offset, std::string_view size);
    Problem emit(std::string_view device, const Operation &operation);
    bool readFlag(std::string_view text, Operation &into) const;
    std::string_view field(uint32_t column) const;

    const LineLayout layout;
    RecordCollector &collector;
    uint64_t lines = 0;
    /** The start of a line that the last chunk cut. */
    std::string carried;
    Fields fields;
    PlainLine plain;
    /**
     * The fields that a line needs for the fast path. NoIndex if this layout
     * cannot use it.
     */
    uint32_t plainFields = NoIndex;
    /** In picoseconds. */
    uint64_t timeUnit = 1;

    Wide time = 0;
    Wide offset = 0;
    Wide bytes = 0;
};

} // namespace gemflash
