#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

/**
 * Forces inlining, for a hot function whose call costs as much as its work.
 */
#define GEMFLASH_INLINE [[gnu::always_inline]] inline

namespace gemflash
{

/** Picoseconds. 64 bits of them last 213 days. */
using Time = uint64_t;

constexpr Time Nanosecond = 1000;
constexpr Time Microsecond = 1000 * Nanosecond;
constexpr Time Millisecond = 1000 * Microsecond;
constexpr Time Second = 1000 * Millisecond;
constexpr Time Never = std::numeric_limits<Time>::max();

constexpr uint32_t SectorBytes = 512;
/** The size in bytes of a cache line on the computer that runs the model. */
constexpr size_t CacheLine = 64;

/** The "none" value of a 32-bit index. */
constexpr uint32_t NoIndex = std::numeric_limits<uint32_t>::max();

/** The clock's limit. Any duration can be added to it without overflow. */
constexpr Time LastTime = Second * 86400 * 200;

__extension__ using Wide = unsigned __int128;

/** Prefetches memory into the processor's cache. It changes no result. */
GEMFLASH_INLINE void
fetchSoon(const void *address)
{
    __builtin_prefetch(address);
    // Without this, GCC removes calls to a function that only prefetches.
    asm volatile("");
}

/** An address that cannot be mixed up with one of another granularity. */
template <class Kind> struct Address
{
    uint64_t value = 0;

    Address operator+(uint64_t step) const { return {value + step}; }
    uint64_t operator-(Address from) const { return value - from.value; }
    bool operator==(Address other) const { return value == other.value; }
    bool operator!=(Address other) const { return value != other.value; }
    bool operator<(Address other) const { return value < other.value; }

    /** A template, so that this header need not include archive.hh. */
    template <class AnyArchive> void visit(AnyArchive &archive)
    {
        archive(value);
    }
};

/** 512 bytes of the host's address space. */
using Sector = Address<struct SectorKind>;
/** A mapping unit of the host's address space. */
using Unit = Address<struct UnitKind>;
/** A place in flash that holds one mapping unit. */
using Slot = Address<struct SlotKind>;

constexpr uint64_t
divideUp(uint64_t count, uint64_t by)
{
    return (count + by - 1) / by;
}

/** How long `count` items take at `perSecond`, to the nearest picosecond. */
constexpr Time
timeAtRate(uint64_t count, uint64_t perSecond)
{
    if (count < Never / Second / 2) {
        return (count * Second + perSecond / 2) / perSecond;
    }
    return Time((Wide(count) * Second + perSecond / 2) / perSecond);
}

} // namespace gemflash
