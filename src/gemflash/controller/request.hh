#pragma once

#include <vector>

#include "gemflash/core/divisor.hh"
#include "gemflash/core/stages.hh"
#include "gemflash/media/issuer.hh"
#include "gemflash/media/tag.hh"

namespace gemflash
{

enum class Op : uint8_t
{
    Read,
    Write,
    Trim,
    Flush
};

constexpr const char *
nameOf(Op op)
{
    constexpr std::array Names{"read", "write", "trim", "flush"};
    return Names[size_t(op)];
}

enum class Outcome : uint8_t
{
    Success,
    /** The data could not be corrected. */
    MediaError,
    /** The drive has run out of spare blocks. */
    ReadOnly
};

/** What the host asks. It must lie within the drive. */
struct BlockCommand
{
    BlockCommand() = default;
    BlockCommand(Op what, bool forced, Sector from, uint64_t length)
        : op(what), fua(forced), first(from), sectors(length)
    {}

    Op op = Op::Read;
    /** Force unit access: a write completes only once it is in flash. */
    bool fua = false;
    Issuer issuer;
    Sector first;
    /** 0 for a flush. A read or write of 0 sectors touches no flash. */
    uint64_t sectors = 0;
};

/** The mapping units that a command of some sectors covers, wholly or not. */
inline uint64_t
unitsTouched(const BlockCommand &command, const Divisor &unitSectors)
{
    return divideUp(command.first.value + command.sectors, unitSectors) -
           command.first.value / unitSectors;
}

/** A command on its way through the controller. */
struct alignas(CacheLine) Request
{
    uint32_t id = 0;
    Outcome outcome = Outcome::Success;
    /** Some of what it read had never been written. */
    bool unmapped = false;
    BlockCommand command;
    StageClock clock;

    // The controller's own.
    /** Units not yet read or programmed, and one while it is being issued. */
    uint64_t pending = 0;
    /** The next unit of a write to go into the buffer. */
    Unit nextUnit;
    /** Sectors of a read that the buffer had, though not their whole unit. */
    std::vector<std::pair<uint32_t, Tag>> newerTags;

    /** In verify mode, one for each sector. */
    std::vector<Tag> tags;
};

} // namespace gemflash
