#pragma once

#include "gemflash/workload/fields.hh"
#include "gemflash/workload/operation.hh"

namespace gemflash
{

/** How a text trace is written. Python works it out from the first lines. */
struct LineLayout
{
    enum class Grammar : uint8_t
    {
        Columns,
        Blkparse,
        Iolog,
        Ftrace,
        Xperf
    };

    /** What a number means in the op column. */
    enum class Flag : uint8_t
    {
        Nothing,
        ZeroReads,
        OneReads,
        OddWrites,
        /** Hexadecimal SCSI operation codes. */
        ScsiCodes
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
    uint32_t handle = NoIndex;
    /** True if a flush goes before the request. */
    uint32_t flush = NoIndex;
    /** Which of a request's several events the line is. */
    uint32_t stage = NoIndex;
    /** xperf's flushes name their disk in another column. */
    uint32_t flushDevice = NoIndex;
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
    /** What stands between thousands, or 0. A space stands for any kind. */
    char groupMark = 0;
    /** A line with no operation is counted apart, and is no error. */
    bool opMayBeBlank = false;
    bool skipBadLines = false;
};

/** What is wrong with a line, or null if nothing is. */
using LineProblem = const char *;

/** The line that a grammar is reading, and the steps that all grammars share.
 */
class TraceLine
{
  public:
    static constexpr LineProblem TooMany = "it has too many fields";
    static constexpr LineProblem UnknownOp =
        "its operation is not a known one";

    TraceLine(LineLayout form, RecordCollector &into)
        : layout(std::move(form)), collector(into)
    {}

    std::string_view field(size_t column) const
    {
        return column < fields.size() ? fields[column] : std::string_view();
    }

    LineProblem readTime(std::string_view text);
    LineProblem readExtent(std::string_view offset, std::string_view size);
    bool readFlag(std::string_view text, Operation &into) const;
    /** Adds the request, after its flush if it has one. */
    LineProblem emit(std::string_view device, const Operation &operation);
    /** The same for one of a request's events, if that stands for it. */
    LineProblem emit(std::string_view device, const Operation &operation,
                     Action action);

    const LineLayout layout;
    RecordCollector &collector;
    Fields fields;
    /** In picoseconds and bytes. */
    Wide time = 0;
    Wide offset = 0;
    Wide bytes = 0;

    /** The pauses in a fio log, which are not replayed. */
    uint64_t waits = 0;
    /** Events that the tracer says it dropped. */
    uint64_t lost = 0;

  private:
    std::string_view ungrouped(std::string_view text);

    std::string digits;
};

/** Each grammar is a file in grammars/. */
LineProblem parseColumns(TraceLine &line);
LineProblem parseBlkparse(TraceLine &line);
LineProblem parseIolog(TraceLine &line);
LineProblem parseFtrace(TraceLine &line);
LineProblem parseXperf(TraceLine &line);

/** Whether it is one of the totals that blkparse prints after the events. */
bool isBlkparseSummary(const TraceLine &line);

} // namespace gemflash
