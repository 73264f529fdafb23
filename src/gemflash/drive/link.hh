#pragma once

#include <array>

#include "gemflash/core/archive.hh"
#include "gemflash/core/divisor.hh"
#include "gemflash/core/rate.hh"
#include "gemflash/core/settings.hh"
#include "gemflash/core/stats.hh"
#include "gemflash/ftl/host_memory.hh"

namespace gemflash
{

struct HostSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/drive/settings.def"
};

/**
 * The PCIe or SATA link to the host. Each call reserves time on the wires for
 * one message, and returns when the message arrives.
 */
class Link final : public HostMemory
{
  public:
    explicit Link(const HostSettings &settings);

    /** Commands that the drive can hold at once. */
    uint32_t slots() const { return sata ? SataSlots : NoIndex; }
    bool takesTime() const { return (rate | latency) > 0; }
    bool halfDuplex() const { return sata; }
    /** Bytes a second of a long transfer to the host; 0 for no limit. */
    double ceiling() const;

    Time command(Time now);
    /**
     * Blocks the data's direction while the drive fetches a command's PRP list
     * (its list of host pages). Returns the delay, not an arrival time.
     */
    Time fetchPrpList(Time now, uint64_t bytes, bool toHost);
    Time dataToDrive(Time now, uint64_t bytes);
    Time dataToHost(Time now, uint64_t bytes);
    /** A completion cannot overtake its data, which arrives at `dataDone`. */
    Time completion(Time now, Time dataDone);
    /** These two go between the packets of the host's own transfers. */
    Time fetch(Time now, uint64_t bytes) override;
    void store(Time now, uint64_t bytes) override;

    void visit(Archive &archive) { archive(freeAt); }

    struct Stats : StatGroup
    {
        Counter toDrive{this, "time.to_drive", StatUnit::Picosecond,
                        "The link busy towards the drive"};
        Counter toHost{this, "time.to_host", StatUnit::Picosecond,
                       "The link busy towards the host"};
    } stats;

  private:
    enum class Way : uint8_t
    {
        ToDrive,
        ToHost
    };

    static constexpr uint32_t SataSlots = 32;

    void usePcie(const std::string &name);
    /** Reserves `length` after all earlier traffic, and returns its end. */
    Time occupy(Way way, Time now, Time length);
    Time timeFor(uint64_t wireBytes) const { return wire.timeFor(wireBytes); }
    Time send(Way way, Time now, Time length);
    /**
     * Sends a small packet without waiting: it goes between the packets of a
     * long transfer, which ends later as a result.
     */
    Time slipIn(Way way, Time now, Time length);
    void askFor(Time now, uint64_t bytes);
    /** The bytes on the wire for `bytes` of data, with packet overheads. */
    uint64_t framed(Way way, uint64_t bytes) const;

    bool sata = false;
    /** Bytes a second on the wire, or 0 for an ideal link. */
    uint64_t rate = 0;
    Rate wire;
    Divisor payload;
    Time latency;
    Time prpFetch;
    /**
     * Wire times of the drive's request for a command, of the command, and of
     * a completion.
     */
    Time askingTime = 0;
    Time commandTime = 0;
    Time completionTime = 0;
    /** When each Way is next free. SATA is half duplex, and uses only one. */
    std::array<Time, 2> freeAt{};
};

} // namespace gemflash
