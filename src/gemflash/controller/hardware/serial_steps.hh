#pragma once

#include <cmath>

#include "gemflash/controller/hardware/servers.hh"
#include "gemflash/controller/request.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** The controller's steps that take one thing at a time, and so cap a rate. */
class SerialSteps
{
  public:
    explicit SerialSteps(const ControllerSettings &given) : settings(given) {}

    bool delayCommands() const
    {
        return settings.write_interval + settings.append_interval +
                   settings.trim_latency + settings.trim_time >
               0;
    }

    bool delayReadData() const { return settings.staging_rate > 0; }

    // Each returns when the step ends, and keeps the order of its calls.
    Time passCommand(Time now, const BlockCommand &command)
    {
        if (command.op == Op::Write) {
            return book(writes, stats.writes, now,
                        settings.write_interval +
                            command.appends * settings.append_interval);
        }
        if (command.op != Op::Trim) {
            return now;
        }
        constexpr uint64_t GibSectors = (1 << 30) / SectorBytes;
        const Wide length =
            Wide(settings.trim_time) * command.sectors / GibSectors;
        return book(trims, stats.trims, now,
                    settings.trim_latency +
                        Time(std::min<Wide>(length, Never / 128)));
    }

    Time passReadData(Time now, uint32_t bytes)
    {
        return book(
            readData, stats.readData, now,
            Time(std::min(std::round(bytes * 1e6 / settings.staging_rate),
                          1e17)));
    }

    struct Stats : StatGroup
    {
        static constexpr StatUnit Ps = StatUnit::Picosecond;
        Counter writes{this, "time.write_commands", Ps,
                       "Busy, by firmware.write_interval"};
        Counter trims{this, "time.trims", Ps, "Busy with trims"};
        Counter readData{this, "time.read_data", Ps,
                         "Busy, by buffer.staging_mb_per_s"};
    } stats;

  private:
    static Time book(Servers &step, Counter &busy, Time now, Time length)
    {
        busy += length;
        return length == 0 ? now : step.book(now, length);
    }

    const ControllerSettings &settings;
    Servers writes;
    Servers trims;
    Servers readData;
};

} // namespace gemflash
