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
    Flush,
    /** A BlockCommand holds it as a write that `appends`. */
    Append,
    // These manage the zone in which the command's first sector lies.
    Reset,
    Finish,
    Open,
    Close,
    Offline
};

inline constexpr std::array OpNames{
    "read",       "write",       "trim",      "flush",      "zone_append",
    "zone_reset", "zone_finish", "zone_open", "zone_close", "zone_offline"};

constexpr const char *
nameOf(Op op)
{
    return OpNames[size_t(op)];
}

constexpr bool
movesData(Op op)
{
    return op <= Op::Write || op == Op::Append;
}

enum class Outcome : uint8_t
{
    Success,
    /** The data could not be corrected. */
    MediaError,
    /** The drive has run out of spare blocks. */
    ReadOnly,
    // These are in the order of NVMe's statuses for zones.
    ZoneBoundary,
    ZoneFull,
    ZoneReadOnly,
    ZoneOffline,
    OffPointer,
    TooManyActive,
    TooManyOpen,
    BadTransition,
    /** A trim of a zone, or a zone's command where there is none. */
    Unsuitable
};

inline constexpr std::array OutcomeNames{"ok",
                                         "media_error",
                                         "read_only",
                                         "zone_boundary",
                                         "zone_full",
                                         "zone_read_only",
                                         "zone_offline",
                                         "off_pointer",
                                         "too_many_active",
                                         "too_many_open",
                                         "bad_transition",
                                         "unsuitable"};

/** What the host asks. It must lie within the drive. */
struct BlockCommand
{
    BlockCommand() = default;
    BlockCommand(Op what, bool forced, Sector from, uint64_t length)
        : op(what == Op::Append ? Op::Write : what), fua(forced),
          appends(what == Op::Append), first(from), sectors(length)
    {}

    /** As the constructor was given it. */
    Op asked() const { return appends ? Op::Append : op; }

    Op op = Op::Read;
    /** Force unit access: a write completes only once it is in flash. */
    bool fua = false;
    Issuer issuer;
    /** The drive moves `first` to the write pointer of its zone. */
    bool appends = false;
    Sector first;
    /** 0 for a flush. A read or write of 0 sectors touches no flash. */
    uint64_t sectors = 0;
};

// The mapping units that a command of some sectors covers, wholly or not.

inline Unit
firstUnitOf(const BlockCommand &command, const Divisor &unitSectors)
{
    return {command.first.value / unitSectors};
}

inline Unit
endUnitOf(const BlockCommand &command, const Divisor &unitSectors)
{
    return {divideUp(command.first.value + command.sectors, unitSectors)};
}

inline uint64_t
unitsTouched(const BlockCommand &command, const Divisor &unitSectors)
{
    return endUnitOf(command, unitSectors) - firstUnitOf(command, unitSectors);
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
