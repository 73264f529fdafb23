#pragma once

#include "gemflash/controller/ecc.hh"
#include "gemflash/controller/fabric.hh"
#include "gemflash/controller/firmware.hh"

namespace gemflash
{

/** The controller's parts that requests contend for. Each may be off. */
struct Hardware
{
    Firmware firmware;
    Fabric fabric;
    Ecc ecc;

    void readStats(Readings &into) const
    {
        firmware.stats.read(into, "firmware.");
        fabric.readStats(into);
        ecc.stats.read(into, "ecc.");
    }

    void resetStats()
    {
        firmware.stats.reset();
        fabric.resetStats();
        ecc.resetStats();
    }
};

} // namespace gemflash
