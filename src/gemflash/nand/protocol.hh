#pragma once

#include <array>

#include "gemflash/core/types.hh"

namespace gemflash
{

struct PageAddress
{
    uint32_t plane = 0;
    uint32_t block = 0;
    uint32_t page = 0;
};

/** A rule that a command broke. The command is refused and changes no data. */
enum class Violation : uint8_t
{
    None,
    Sequence,
    Busy,
    BadAddress,
    PlaneRule,
    TooManyPrograms,
    OutOfOrder,
    WornOut,
    BadBlock,
    Unsupported
};

constexpr const char *
nameOf(Violation violation)
{
    constexpr std::array Names{"none",
                               "wrong_sequence",
                               "die_busy",
                               "bad_address",
                               "plane_addressing",
                               "too_many_programs",
                               "out_of_order_program",
                               "erase_past_endurance",
                               "bad_block",
                               "unsupported_command"};
    return Names[size_t(violation)];
}

/** ONFI's opcodes. Those marked "vendor" lie outside ONFI. */
namespace opcode
{
constexpr uint8_t Read = 0x00;
constexpr uint8_t ChangeReadColumn = 0x05;
constexpr uint8_t SelectOutput = 0x06;
constexpr uint8_t ProgramGo = 0x10;
constexpr uint8_t ProgramQueue = 0x11;
constexpr uint8_t ProgramCache = 0x15;
/** Vendor: holds a page of a one-shot word line. */
constexpr uint8_t ProgramLatch = 0x1A;
/** Vendor: reads 4 KiB of a page. */
constexpr uint8_t ReadPartial = 0x20;
constexpr uint8_t ReadGo = 0x30;
constexpr uint8_t ReadCache = 0x31;
constexpr uint8_t ReadQueue = 0x32;
constexpr uint8_t ReadCopyback = 0x35;
constexpr uint8_t ReadCacheEnd = 0x3F;
constexpr uint8_t Erase = 0x60;
/** Vendor. */
constexpr uint8_t Suspend = 0x61;
constexpr uint8_t Status = 0x70;
constexpr uint8_t StatusEnhanced = 0x78;
constexpr uint8_t Program = 0x80;
/** Changes the write column, or opens a copyback program. */
constexpr uint8_t ChangeWriteColumn = 0x85;
constexpr uint8_t ReadId = 0x90;
/** Vendor: the next program uses its block as SLC. */
constexpr uint8_t SlcPrefix = 0xA2;
constexpr uint8_t EraseGo = 0xD0;
constexpr uint8_t EraseQueue = 0xD1;
/** Vendor. */
constexpr uint8_t Resume = 0xD2;
constexpr uint8_t GetLunFeatures = 0xD4;
constexpr uint8_t SetLunFeatures = 0xD5;
constexpr uint8_t ColumnGo = 0xE0;
constexpr uint8_t ParameterPage = 0xEC;
constexpr uint8_t GetFeatures = 0xEE;
constexpr uint8_t SetFeatures = 0xEF;
constexpr uint8_t Reset = 0xFF;
} // namespace opcode

/** The opcode that ends a read command. */
enum class ReadMode : uint8_t
{
    Go = opcode::ReadGo,
    Partial = opcode::ReadPartial,
    Queue = opcode::ReadQueue,
    Cache = opcode::ReadCache,
    Copyback = opcode::ReadCopyback
};

/** The opcode that ends a program command. */
enum class ProgramMode : uint8_t
{
    Go = opcode::ProgramGo,
    Queue = opcode::ProgramQueue,
    Cache = opcode::ProgramCache,
    Latch = opcode::ProgramLatch
};

/** Vendor (Micron): the feature that shifts the read levels. */
constexpr uint8_t ReadRetryFeature = 0x89;

constexpr uint32_t PartialReadBytes = 4096;

namespace status
{
constexpr uint8_t Fail = 0x01;
/** The cache program before the last one failed. */
constexpr uint8_t FailBefore = 0x02;
/** Vendor. */
constexpr uint8_t Suspended = 0x04;
constexpr uint8_t ArrayReady = 0x20;
constexpr uint8_t Ready = 0x40;
constexpr uint8_t Writable = 0x80;
} // namespace status

} // namespace gemflash
