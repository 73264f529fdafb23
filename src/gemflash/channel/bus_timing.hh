#pragma once

#include "gemflash/channel/settings.hh"

namespace gemflash
{

/** The ONFI mode's times. Set-up and hold times lie within the cycles. */
struct BusTiming
{
    explicit BusTiming(const ChannelSettings &settings);

    Time burst(uint64_t bytes) const { return timeAtRate(bytes, rate); }

    /** One command or address cycle. */
    Time cycle = 25 * Nanosecond;
    Time statusByte = 0;
    Time tWB = 100 * Nanosecond;
    Time tWHR = 80 * Nanosecond;
    Time tRHW = 100 * Nanosecond;
    Time tRR = 20 * Nanosecond;
    Time tADL = 400 * Nanosecond;
    Time tCCS = 500 * Nanosecond;
    Time readPreamble = 0;
    Time readPostamble = 0;
    Time writePreamble = 0;
    Time writePostamble = 0;
    /** Bytes per second. */
    uint64_t rate;
    /** ONFI's number for the timing mode, within its interface. */
    uint32_t mode = 0;
    std::string interface;

  private:
    void useSdr();
    void useNvDdr();
    void useLaterDdr();
};

} // namespace gemflash
