#pragma once

#include "gemflash/core/archive.hh"

namespace gemflash
{

/** Who sent a command. It goes with every flash operation that follows. */
struct Issuer
{
    /** The tenant of the drive's own work, such as collection. */
    static constexpr uint16_t NoTenant = 0xffff;

    /** A placement that no drive has. The drive counts it, and uses 0. */
    static constexpr uint16_t UnknownPlacement = 0xffff;

    /** A placement has the handle in its low byte. */
    static constexpr uint16_t handleOf(uint16_t placement)
    {
        return placement & 0xff;
    }
    /** Senders past the last tenant share that one. */
    static constexpr uint16_t tenantFor(uint32_t sender)
    {
        return sender < NoTenant ? sender : NoTenant - 1;
    }

    /** Who shares the drive: a job's number, or an NVMe queue's. */
    uint16_t tenant = 0;
    /** The host's placement handle: its name for data that belongs together.
     */
    uint16_t placement = 0;

    void visit(Archive &archive) { archive(tenant, placement); }
};

constexpr Issuer DriveItself{Issuer::NoTenant, 0};

} // namespace gemflash
