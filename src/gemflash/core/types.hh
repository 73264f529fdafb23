#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

/** For a step so hot that its call would cost as much as its work. */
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
/** Of the processor that runs the model. */
constexpr size_t CacheLine = 64;

/** No element, where a 32-bit index names one. */
constexpr uint32_t NoIndex = std::numeric_limits<uint32_t>::max();

__extension__ using Wide = unsigned __int128;

/** Starts to bring memory into the cache. */
GEMFLASH_INLINE void
fetchSoon(const void *address)
{
    __builtin_prefetch(address);
    // Or GCC drops calls of a function that does nothing else.
    asm volatile("");
}

GEMFLASH_INLINE void
fetchSoon(const void *address, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CacheLine) {
        fetchSoon(static_cast<const char *>(address) + at);
    }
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
/** The room in flash for one mapping unit. */
using Slot = Address<struct SlotKind>;

constexpr uint64_t
divideUp(uint64_t count, uint64_t by)
{
    return (count + by - 1) / by;
}

/** The time for `count` things at `perSecond`, with one rounding. */
constexpr Time
timeAtRate(uint64_t count, uint64_t perSecond)
{
    if (count < Never / Second / 2) {
        return (count * Second + perSecond / 2) / perSecond;
    }
    return Time((Wide(count) * Second + perSecond / 2) / perSecond);
}

} // namespace gemflash
