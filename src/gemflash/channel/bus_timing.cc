// SDR and NV-DDR times are those of Linux's nand_timings.c. The later
// interfaces share the NV-LPDDR4 times that FEMU's onfi.c cites from ONFI 6.0.

#include "gemflash/channel/bus_timing.hh"

#include <algorithm>

namespace gemflash
{
namespace
{

constexpr uint64_t Mega = 1000000;

struct Interface
{
    const char *name;
    uint64_t topRate;
};

constexpr Interface Interfaces[] = {{"sdr", 50 * Mega},
                                    {"nv-ddr", 200 * Mega},
                                    {"nv-ddr2", 533 * Mega},
                                    {"nv-ddr3", 2400 * Mega},
                                    {"nv-lpddr4", Never}};

/** The first mode whose period, in ns, moves `bytes` fast enough. */
uint32_t
modeFor(uint64_t rate, const uint32_t (&periods)[6], uint32_t bytes)
{
    uint32_t mode = 0;
    while (rate * periods[mode] > bytes * (Second / Nanosecond)) {
        ++mode;
    }
    return mode;
}

} // namespace

BusTiming::BusTiming(const ChannelSettings &settings) : rate(settings.rate)
{
    const Interface &chosen = *std::find_if(
        std::begin(Interfaces), std::end(Interfaces), [&](const auto &one) {
            return settings.interface == "auto"
                       ? rate <= one.topRate
                       : settings.interface == one.name;
        });
    if (rate > chosen.topRate) {
        refuseSetting("channel.rate",
                      format("%s reaches only %luMT/s; lower the rate, or set "
                             "channel.interface=auto",
                             chosen.name, chosen.topRate / Mega));
    }
    interface = chosen.name;
    if (interface == "sdr") {
        useSdr();
    } else if (interface == "nv-ddr") {
        useNvDdr();
    } else {
        useLaterDdr();
    }
    cycle = settings.t_cycle.value_or(cycle);
    statusByte = settings.t_status.value_or(statusByte);
    tWB = settings.t_wb.value_or(tWB);
    tWHR = settings.t_whr.value_or(tWHR);
    tRHW = settings.t_rhw.value_or(tRHW);
    tADL = settings.t_adl.value_or(tADL);
    tCCS = settings.t_ccs.value_or(tCCS);
}

void
BusTiming::useSdr()
{
    constexpr uint32_t ReadCycle[] = {100, 50, 35, 30, 25, 20};
    constexpr uint32_t WriteCycle[] = {100, 45, 35, 30, 25, 20};
    mode = modeFor(rate, ReadCycle, 1);
    cycle = WriteCycle[mode] * Nanosecond;
    statusByte = ReadCycle[mode] * Nanosecond;
    if (mode == 0) {
        tWB = tRHW = 200 * Nanosecond;
        tWHR = 120 * Nanosecond;
        tRR = 40 * Nanosecond;
    }
}

void
BusTiming::useNvDdr()
{
    constexpr uint32_t Clock[] = {50, 30, 20, 15, 12, 10};
    constexpr uint32_t Cad = 45;
    mode = modeFor(rate, Clock, 2);
    // Cycles are latched on the clock, and at least tCAD apart.
    cycle = divideUp(Cad, Clock[mode]) * Clock[mode] * Nanosecond;
    statusByte = cycle;
}

void
BusTiming::useLaterDdr()
{
    constexpr uint32_t Rates[] = {67,   80,   133,  167,  200,  267,  333,
                                  400,  533,  667,  800,  1067, 1200, 1333,
                                  1466, 1600, 1800, 2000, 2200, 2400, 2800,
                                  3200, 3600, 4000, 4200, 4400, 4800};
    while (mode + 1 < std::size(Rates) && Rates[mode] * Mega < rate) {
        ++mode;
    }
    statusByte = cycle;
    tADL = 412 * Nanosecond;
    readPreamble = writePreamble = 25 * Nanosecond;
    readPostamble = 15 * Nanosecond;
    writePostamble = 31500;
}

} // namespace gemflash
