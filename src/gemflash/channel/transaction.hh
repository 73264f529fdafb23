#pragma once

#include "gemflash/nand/protocol.hh"

namespace gemflash
{

/** One operation on one plane. The channel expands it into commands. */
struct Transaction
{
    enum class Kind : uint8_t
    {
        Read,
        /** A page; on a one-shot die, the word line that starts with it. */
        Program,
        Erase,
        Copyback
    };

    /** A die has one queue for each. */
    enum class Priority : uint8_t
    {
        /** Runs in order with the others of this priority. */
        Ordered,
        /** A read that the scheduling policy may move ahead. */
        Read,
        /** Runs in order, ahead of all the rest. */
        Urgent
    };

    // The fields that a queue looks at come first, to share a cache line.

    Kind kind = Kind::Read;
    Priority priority = Priority::Ordered;
    /** The block is used as SLC. */
    bool slc = false;
    /** A read's retry level, which is set as a feature if it changes. */
    uint8_t retry = 0;
    /** On its channel: way * dies per way + die. */
    uint32_t die = 0;
    PageAddress at;
    /** The first byte, and the number of bytes, to move of each page. */
    uint32_t column = 0;
    uint32_t bytes = 0;

    // The channel fills these in.
    Violation violation = Violation::None;
    /** The media failed, as the status byte says. */
    bool failed = false;
    /** The next of its list or batch. */
    Transaction *sibling = nullptr;
    /** Its number in order of arrival on the channel, so lower is older. */
    uint64_t age = 0;
    Time queued = 0;
    /** When its die took it up. */
    Time started = 0;
    Time finished = 0;
    /** How long the array, and the bus, worked for it. */
    Time arrayTime = 0;
    Time busTime = 0;

    /** Its data, page after page, as CellArray::kept() sizes it; or null. */
    uint8_t *data = nullptr;
    /** Where a copyback reads. */
    PageAddress source;
};

constexpr const char *
nameOf(Transaction::Kind kind)
{
    constexpr std::array Names{"read", "program", "erase", "copyback"};
    return Names[size_t(kind)];
}

/** Is told of each transaction as it ends. */
class TransactionSink
{
  public:
    virtual ~TransactionSink() = default;
    /** May enqueue and dispatch more. */
    virtual void finished(Transaction &transaction) = 0;
};

} // namespace gemflash
