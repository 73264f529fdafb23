#pragma once

#include "gemflash/front/nvme/coalescer.hh"
#include "gemflash/front/nvme/dma.hh"
#include "gemflash/front/nvme/executor.hh"
#include "gemflash/front/nvme/features.hh"
#include "gemflash/front/nvme/health.hh"
#include "gemflash/front/nvme/medium.hh"
#include "gemflash/front/nvme/placer.hh"
#include "gemflash/front/nvme/queues.hh"
#include "gemflash/front/nvme/registers.hh"

namespace gemflash::nvme
{

/** The parts of one controller, through which they reach each other. */
struct Subsystem : Context
{
    using Context::Context;

    bool quiet() const { return dma.idle() && medium.idle(); }
    bool idle() const { return quiet() && !settleDue; }

    /** Starts whatever the last event has made possible. */
    void settle()
    {
        executor.retryHeld();
        queues.post();
        if (!draining && registers.mayFetch()) {
            queues.fetch(features.arbitration(registers.weighted()));
        }
        if (quiet()) {
            registers.whenQuiet();
        }
        if (draining && idle()) {
            platform.becameIdle();
        }
    }

    /** A hash of the drive's name, for its serial number and NGUIDs. */
    uint64_t identity = 0;
    bool draining = false;
    bool settleDue = false;
    Dma dma{*this};
    Interrupts interrupts{*this};
    Coalescer coalescer{*this};
    Queues queues{*this};
    Registers registers{*this};
    Executor executor{*this};
    Medium medium{*this};
    Features features{*this};
    Health health{*this};
    Placer placer{*this};
};

} // namespace gemflash::nvme
