#pragma once

#include "gemflash/core/event_queue.hh"
#include "gemflash/core/stats.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** A die's work, and its time and energy by NANDFlashSim's stages. */
struct DieStats : StatGroup
{
    explicit DieStats(const DieSettings &settings);

    Counter reads{this, "reads", "Pages sensed"};
    Counter programs{this, "programs", "Pages programmed"};
    Counter erases{this, "erases", "Blocks erased"};
    Counter suspends{this, "suspends", "Programs and erases suspended"};
    Counter violations{this, "violations", "Commands refused"};
    Counter failures{this, "failures", "Programs and erases that failed"};

    static constexpr StatUnit Ps = StatUnit::Picosecond;
    Counter cle{this, "time.cle", Ps, "Command cycles"};
    Counter ale{this, "time.ale", Ps, "Address cycles"};
    Counter tir{this, "time.tir", Ps, "Data in, from bus to register"};
    Counter tor{this, "time.tor", Ps, "Data out, from register to bus"};
    Counter tin{this, "time.tin", Ps, "Programs, from register to cells"};
    Counter ton{this, "time.ton", Ps, "Reads, from cells to register"};
    Counter ber{this, "time.ber", Ps, "Erases"};
    Counter busy{this, "time.busy", Ps, "Some plane of the array at work"};
    Counter busWait{this, "time.bus_wait", Ps,
                    "Ready for the bus while another die had it"};
    Counter planeTin{this, "plane_time.tin", Ps, "TIN, summed over planes"};
    Counter planeTon{this, "plane_time.ton", Ps, "TON, summed over planes"};
    Counter planeBer{this, "plane_time.ber", Ps, "BER, summed over planes"};

    const EventQueue *clock = nullptr;
    /** When the statistics were last reset. */
    Time since = 0;

  private:
    Time idleTime() const;
};

} // namespace gemflash
