#pragma once

#include <string_view>

#include "gemflash/workload/record.hh"

namespace gemflash
{

/** What a line of a trace asks of the drive. */
struct Operation
{
    bool flushes() const { return op == Op::Flush || preflush; }

    Op op = Op::Read;
    bool fua = false;
    /** A flush goes before it. */
    bool preflush = false;
    uint16_t handle = 0;
};

/** Reads a word, or blktrace's letters. */
bool readOperation(std::string_view text, Operation &into);

/** Of SCSI's commands, those that move no block are PassedThrough. */
Op opOfScsiCode(uint8_t code);
/** Reads a SCSI operation code in hexadecimal, such as 2a or 0x2A. */
bool readScsiCode(std::string_view text, Operation &into);

/** By blktrace's letter, the kernel's name or a plain word; else None. */
Action actionNamed(std::string_view text);
/** Whether it names any event of a request, even one that is never counted. */
bool isEventName(std::string_view text);

} // namespace gemflash
