#pragma once

#include "gemflash/channel/settings.hh"

namespace gemflash
{

/**
 * How a controller learns that a die is ready: a wiring of the ready/busy
 * pins, and a rule for reading status. docs/status.md describes the schemes.
 */
struct StatusScheme
{
    enum class Wiring : uint8_t
    {
        /** A pin for each die. */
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
        /** Periodically, while the bus is idle. */
        Idle,
        /** As Idle, and after every data transfer. */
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
    /** A burst pauses to let status reads and array commands through. */
    bool sneaking;
};

} // namespace gemflash
