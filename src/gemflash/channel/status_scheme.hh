#pragma once

#include "gemflash/channel/settings.hh"

namespace gemflash
{

/** A wiring, a polling rule and a sneaking rule that can work together. */
struct StatusScheme
{
    enum class Wiring : uint8_t
    {
        Dedicated,
        /** Wired-AND: high only when every die of the way is ready. */
        Shared,
        None,
        /** Low from when a die becomes ready until its status is read. */
        WayInterrupt,
        ChannelInterrupt
    };

    enum class Polling : uint8_t
    {
        None,
        Idle,
        Transfer,
        Interrupt
    };

    explicit StatusScheme(const ChannelSettings &settings);

    bool periodic() const
    {
        return polling == Polling::Idle || polling == Polling::Transfer;
    }

    Wiring wiring;
    Polling polling;
    bool sneaking;
};

} // namespace gemflash
