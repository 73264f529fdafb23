#pragma once

#include "gemflash/controller/hardware/servers.hh"
#include "gemflash/controller/request.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/core/rate.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** A cost model: each step holds one core for its cycles. No code runs. */
class FirmwareCosts
{
  public:
    explicit FirmwareCosts(const ControllerSettings &given)
        : settings(given), clock(given.firmware_clock),
          cores(given.firmware_cores)
    {}

    /** A fixed delay after a command is accepted, which holds no core. */
    Time latency(const BlockCommand &command) const
    {
        const Op op = command.op;
        return op == Op::Read ? settings.read_latency
               : op == Op::Write
                   ? settings.write_latency +
                         command.appends * settings.append_latency
               : op > Op::Flush ? settings.zone_latency
                                : 0;
    }

    // Each books a core, and returns when the step ends.

    Time accept(Time now, uint64_t units)
    {
        return run(now, spend(stats.command, settings.command_cycles) +
                            spend(stats.map, units * settings.lookup_cycles));
    }

    /** `searched` is the number of blocks that a victim was chosen from. */
    Time issue(Time now, uint64_t operations, uint64_t unitsProgrammed,
               uint64_t searched)
    {
        return run(
            now,
            spend(stats.flash, operations * settings.flash_cycles) +
                spend(stats.map, unitsProgrammed * settings.update_cycles) +
                spend(stats.victim, searched * settings.victim_cycles));
    }

    Time complete(Time now)
    {
        return run(now, spend(stats.completion, settings.completion_cycles));
    }

    struct Stats : StatGroup
    {
        static constexpr StatUnit Ps = StatUnit::Picosecond;
        Counter command{this, "time.command", Ps, "Accepting commands"};
        Counter map{this, "time.map", Ps, "Looking up and updating the map"};
        Counter flash{this, "time.flash", Ps, "Issuing flash operations"};
        Counter victim{this, "time.victim", Ps, "Searching for victims"};
        Counter completion{this, "time.completion", Ps, "Completing commands"};
    } stats;

  private:
    Time spend(Counter &counter, uint64_t cycles) const
    {
        if (cycles == 0 || settings.firmware_cores == 0) {
            return 0;
        }
        const Time length = clock.timeFor(cycles);
        counter += length;
        return length;
    }

    Time run(Time now, Time length)
    {
        return length == 0 ? now : cores.book(now, length);
    }

    const ControllerSettings &settings;
    Rate clock;
    Servers cores;
};

} // namespace gemflash
