#include "gemflash/controller/hardware/dram.hh"

#include <algorithm>

namespace gemflash
{
namespace
{

struct Generation
{
    const char *name;
    uint32_t burstLength;
    /** In MT/s. */
    uint32_t topRate;
    /** tCL, tRCD and tRP are equal in the usual speed bins. */
    Time tCL, tRAS, tWR, tWTR, tRFC;
};

/** Typical of DDR2-800 (1 Gb), DDR3-1600 (4 Gb) and DDR4-2400 (8 Gb). */
constexpr Generation Generations[] = {
    {"ddr2", 4, 1066, 12500, 45000, 15000, 7500, 127500},
    {"ddr3", 8, 2133, 13750, 35000, 15000, 7500, 260000},
    {"ddr4", 8, 3200, 14160, 32000, 15000, 5000, 350000}};

} // namespace

Dram::Dram(const ControllerSettings &given)
    : settings(given), rate(given.dram_rate)
{
    stats.derive("time.mean", StatUnit::Picosecond,
                 "A DRAM had an access to serve, mean of all", [this] {
                     double sum = 0;
                     for (const Buffer &buffer : buffers) {
                         sum += double(buffer.busy) / double(buffers.size());
                     }
                     return sum;
                 });
    stats.derive("time.most", StatUnit::Picosecond, "The same, of the busiest",
                 [this] {
                     Time most = 0;
                     for (const Buffer &buffer : buffers) {
                         most = std::max(most, buffer.busy);
                     }
                     return double(most);
                 });
    const auto *type = std::find_if(
        std::begin(Generations), std::end(Generations),
        [&](const auto &one) { return given.dram_type == one.name; });
    if (type == std::end(Generations)) {
        return;
    }
    if (given.dram_rate > type->topRate * uint64_t(1000000)) {
        refuseSetting("dram.rate",
                      format("%s is not made so fast; use at most "
                             "%uMT/s, or another dram.type",
                             type->name, type->topRate));
    }
    burstLength = type->burstLength;
    rowBytes = given.dram_row;
    bufferCount = given.dram_buffers;
    bankCount = given.dram_banks;
    burstBytes = given.dram_width * burstLength;
    tCL = given.dram_t_cl.value_or(type->tCL);
    tRCD = given.dram_t_rcd.value_or(type->tCL);
    tRP = given.dram_t_rp.value_or(type->tCL);
    tRAS = given.dram_t_ras.value_or(type->tRAS);
    tWR = given.dram_t_wr.value_or(type->tWR);
    tWTR = given.dram_t_wtr.value_or(type->tWTR);
    tRFC = given.dram_t_rfc.value_or(type->tRFC);
    const Time least = 2 * (tRFC + tRP + tRCD + tCL);
    if (given.dram_t_refi < least) {
        refuseSetting("dram.t_refi",
                      format("refreshes would leave no time for data; use at "
                             "least %luns",
                             divideUp(least, Nanosecond)));
    }
    buffers.assign(given.dram_buffers, {std::vector<Bank>(given.dram_banks), 0,
                                        0, given.dram_t_refi});
}

Time
Dram::access(Time now, const MemoryAccess &access)
{
    const uint64_t end = access.address + access.bytes;
    Time done = now;
    uint64_t row = access.address / rowBytes;
    if (access.bytes > 0 && end <= (row + 1) * rowBytes) {
        return accessRow(now, row, access.bytes, access.write);
    }
    for (uint64_t at = access.address; at < end; ++row) {
        const uint64_t next = std::min(end, (row + 1) * rowBytes);
        done = std::max(done, accessRow(now, row, next - at, access.write));
        at = next;
    }
    return done;
}

/** Consecutive rows go to different buffers first, then to different banks. */
Time
Dram::accessRow(Time now, uint64_t row, uint64_t bytes, bool write)
{
    Buffer &buffer = buffers[row % bufferCount];
    Bank &bank = buffer.banks[row / bufferCount % bankCount];
    const Time waitingFrom = std::max(now, buffer.busFreeAt);
    const auto rowOpenAt = [&] {
        return bank.row == row ? bank.readyAt
               : bank.row == NoRow
                   ? std::max(now, bank.readyAt) + tRCD
                   : std::max(now, bank.mayCloseAt) + tRP + tRCD;
    };
    const auto dataStart = [&] {
        const Time command =
            std::max({now, rowOpenAt(), write ? 0 : buffer.mayReadAt});
        return std::max(command + tCL, buffer.busFreeAt);
    };
    while (dataStart() >= buffer.refreshDue) {
        refresh(buffer, now);
    }
    const uint64_t transfers = divideUp(bytes, burstBytes) * burstLength;
    const Time end = dataStart() + rate.timeFor(transfers);
    if (bank.row == row) {
        ++stats.rowHits;
    } else {
        ++stats.rowMisses;
        const Time opened = rowOpenAt();
        bank = {row, opened, opened - tRCD + tRAS};
    }
    bank.mayCloseAt = std::max(bank.mayCloseAt, write ? end + tWR : end - tCL);
    if (write) {
        buffer.mayReadAt = end + tWTR;
    }
    buffer.busy += end - waitingFrom;
    buffer.busFreeAt = end;
    return end;
}

void
Dram::refresh(Buffer &buffer, Time now) const
{
    // Of the refreshes that fell in an idle spell, only the last can matter.
    if (buffer.busFreeAt <= buffer.refreshDue && now > buffer.refreshDue) {
        buffer.refreshDue = now - now % settings.dram_t_refi;
    }
    Time mayCloseAt = 0;
    for (const Bank &bank : buffer.banks) {
        mayCloseAt = std::max(mayCloseAt, bank.mayCloseAt);
    }
    const Time start =
        std::max(buffer.busFreeAt, std::max(mayCloseAt, buffer.refreshDue) +
                                       (mayCloseAt > 0 ? tRP : 0));
    buffer.busFreeAt = start + tRFC;
    std::fill(buffer.banks.begin(), buffer.banks.end(),
              Bank{NoRow, buffer.busFreeAt, 0});
    buffer.refreshDue += settings.dram_t_refi;
}

void
Dram::visit(Archive &archive)
{
    const std::string shape =
        format("%zu x %u, %lu ps", buffers.size(), settings.dram_banks,
               settings.dram_t_refi);
    archive.section(shape, [this](Archive &own) {
        for (Buffer &buffer : buffers) {
            own(buffer.banks, buffer.busFreeAt, buffer.mayReadAt,
                buffer.refreshDue);
        }
    });
}

void
Dram::resetStats()
{
    stats.reset();
    for (Buffer &buffer : buffers) {
        buffer.busy = 0;
    }
}

} // namespace gemflash
