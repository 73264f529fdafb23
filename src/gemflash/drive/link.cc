// PCIe's rates and packet overheads are those of pcie-bench's model. SATA's
// framing is assumed.

#include "gemflash/drive/link.hh"

#include <algorithm>

namespace gemflash
{
namespace
{

/** Header bytes of a request with a 64-bit address, and of a read's reply. */
constexpr uint64_t PcieRequestOverhead = 24;
constexpr uint64_t PcieCompletionOverhead = 20;
constexpr uint64_t PcieReadRequestBytes = 512;
constexpr uint64_t NvmeCommandBytes = 64;
constexpr uint64_t NvmeCompletionBytes = 16;
constexpr uint64_t HostPageBytes = 4096;
constexpr uint64_t PrpsInCommand = 2;
constexpr uint64_t PrpsInPage = HostPageBytes / 8;
/** The bytes on the wire for a doorbell write or an interrupt message. */
constexpr uint64_t PcieSignal = 4 + PcieCompletionOverhead;

constexpr uint64_t SataFrameBytes = 8192;
constexpr uint64_t SataFrameOverhead = 16;
/** The command, its acknowledgement and the DMA set-up; then the result. */
constexpr uint64_t SataCommand = 20 + 20 + 28 + 3 * SataFrameOverhead;
constexpr uint64_t SataCompletion = 8 + SataFrameOverhead;

} // namespace

Link::Link(const HostSettings &settings)
    : payload(settings.max_payload), latency(settings.link_latency),
      prpFetch(settings.prp_fetch)
{
    const std::string &name = settings.link;
    if (name == "sata1" || name == "sata2" || name == "sata3") {
        sata = true;
        payload = SataFrameBytes;
        // 8b/10b coding, and two ALIGN words in every 256.
        rate = (uint64_t(150000000) << (name.back() - '1')) * 254 / 256;
    } else if (name != "ideal") {
        usePcie(name);
    }
    rate = uint64_t(double(rate) * settings.link_efficiency);
    wire = Rate(rate);
    if ((settings.max_payload & (settings.max_payload - 1)) != 0) {
        refuseSetting("host.max_payload", "use a power of two, such as 256B");
    }
    // On PCIe, a command takes a doorbell write, the drive's read request, and
    // the reply that holds the command.
    askingTime = timeFor(PcieRequestOverhead);
    commandTime = timeFor(sata ? SataCommand
                               : 2 * PcieSignal +
                                     framed(Way::ToDrive, NvmeCommandBytes));
    completionTime =
        timeFor(sata ? SataCompletion
                     : NvmeCompletionBytes + PcieRequestOverhead + PcieSignal);
}

void
Link::usePcie(const std::string &name)
{
    // 8b/10b coding for the first two generations, and then 128b/130b.
    constexpr double PerLane[] = {2.5e9 / 10, 5e9 / 10, 8e9 * 16 / 130,
                                  16e9 * 16 / 130, 32e9 * 16 / 130};
    for (unsigned generation = 1; generation <= 5; ++generation) {
        for (unsigned lanes = 1; lanes <= 16; lanes *= 2) {
            if (name == format("pcie%ux%u", generation, lanes)) {
                rate = uint64_t(PerLane[generation - 1] * lanes);
                return;
            }
        }
    }
    refuseSetting("host.link",
                  "'" + name +
                      "' is unknown; use ideal, sata1, sata2, sata3, or a "
                      "name like pcie3x4, of generation 1 to 5 and with 1, 2, "
                      "4, 8 or 16 lanes");
}

double
Link::ceiling() const
{
    return double(rate) * double(payload) /
           double(framed(Way::ToHost, payload));
}

uint64_t
Link::framed(Way way, uint64_t bytes) const
{
    const uint64_t overhead = sata                 ? SataFrameOverhead
                              : way == Way::ToHost ? PcieRequestOverhead
                                                   : PcieCompletionOverhead;
    return bytes + divideUp(bytes, payload) * overhead;
}

Time
Link::send(Way way, Time now, Time length)
{
    return rate ? occupy(way, now, length) : now;
}

Time
Link::occupy(Way way, Time now, Time length)
{
    (way == Way::ToHost ? stats.toHost : stats.toDrive) += length;
    Time &free = freeAt[sata ? 0 : size_t(way)];
    free = std::max(free, now) + length;
    return free;
}

Time
Link::slipIn(Way way, Time now, Time length)
{
    const Time waited = std::max(now, freeAt[sata ? 0 : size_t(way)]) - now;
    return send(way, now, length) - waited;
}

Time
Link::command(Time now)
{
    if (sata) {
        return slipIn(Way::ToDrive, now, commandTime) + latency;
    }
    const Time request = slipIn(Way::ToHost, now, askingTime) - now;
    return slipIn(Way::ToDrive, now, commandTime) + request + 3 * latency;
}

Time
Link::fetchPrpList(Time now, uint64_t bytes, bool toHost)
{
    const uint64_t pages = divideUp(bytes, HostPageBytes);
    if (prpFetch == 0 || sata || rate == 0 || pages <= PrpsInCommand) {
        return 0;
    }
    // The command itself names the first data page. Each page of the list but
    // the last uses its final entry to point at the next.
    const Time length = divideUp(pages - 2, PrpsInPage - 1) * prpFetch;
    occupy(toHost ? Way::ToHost : Way::ToDrive, now, length);
    return length;
}

/** On PCIe the drive must ask for what it reads of the host's memory. */
void
Link::askFor(Time now, uint64_t bytes)
{
    slipIn(
        Way::ToHost, now,
        timeFor(divideUp(bytes, PcieReadRequestBytes) * PcieRequestOverhead));
}

Time
Link::dataToDrive(Time now, uint64_t bytes)
{
    if (!sata) {
        askFor(now, bytes);
    }
    return send(Way::ToDrive, now, timeFor(framed(Way::ToDrive, bytes))) +
           2 * latency;
}

Time
Link::dataToHost(Time now, uint64_t bytes)
{
    return rate ? send(Way::ToHost, now, timeFor(framed(Way::ToHost, bytes)))
                : now;
}

Time
Link::fetch(Time now, uint64_t bytes)
{
    if (rate == 0) {
        return now + 2 * latency;
    }
    askFor(now, bytes);
    return slipIn(Way::ToDrive, now, timeFor(framed(Way::ToDrive, bytes))) +
           2 * latency;
}

void
Link::store(Time now, uint64_t bytes)
{
    dataToHost(now, bytes);
}

Time
Link::completion(Time now, Time dataDone)
{
    const Time length = slipIn(Way::ToHost, now, completionTime) - now;
    return std::max(now, dataDone) + length + latency;
}

} // namespace gemflash
