#pragma once

#include <algorithm>
#include <array>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** Where a request's latency goes. */
enum class Stage : uint8_t
{
    HostQueue,
    Link,
    Firmware,
    Buffer,
    Map,
    DieWait,
    Array,
    ChannelWait,
    Channel,
    /** DMA, the interconnect, and data's time in DRAM. */
    Transfer,
    Ecc,
    /** All of a read's attempts before its last, and its rebuilding. */
    Retry,
    /** A write is held back, so that collection keeps up. */
    Pacing
};

constexpr std::array StageNames{
    "host_queue", "link",  "firmware",     "buffer",  "map",
    "die_wait",   "array", "channel_wait", "channel", "transfer",
    "ecc",        "retry", "pacing"};

/**
 * Splits a request's latency among the stages. Each moment is charged to one
 * stage only, so the parts add up to the whole.
 */
struct StageClock
{
    /** The time up to which the request has been charged. */
    Time mark = 0;
    std::array<Time, StageNames.size()> spent{};

    void restart(Time now)
    {
        mark = now;
        spent.fill(0);
    }

    /** Charges `stage` from `mark` to `until`, unless `until` is earlier. */
    void charge(Stage stage, Time until)
    {
        until = std::max(until, mark);
        spent[size_t(stage)] += until - mark;
        mark = until;
    }
};

} // namespace gemflash
