#include "gemflash/channel/bus.hh"

namespace gemflash
{

void
Bus::setFormat(const AddressFormat &given)
{
    format = given;
    addressTime = (format.columnCycles + format.rowCycles) * timing.cycle;
    const auto cycles = [this](uint32_t opcodes, Time addresses, Time pause) {
        const Time time = opcodes * timing.cycle;
        return Cycles{time, addresses, time + addresses + pause};
    };
    sensing = cycles(2, addressTime, timing.tWB);
    unloading = cycles(2, addressTime, timing.tCCS + timing.readPreamble);
    loading = cycles(1, addressTime, timing.tADL + timing.writePreamble);
    loadingSlc = cycles(2, addressTime, timing.tADL + timing.writePreamble);
    confirming = cycles(1, 0, timing.tWB);
}

void
Bus::record(const char *kind, Time start, Time end, int64_t value)
{
    trace->record(channel, start, end, kind, target.way, target.lun, value);
}

void
Bus::traceCommandAt(uint8_t opcode, uint32_t column, PageAddress at)
{
    command(opcode);
    address(column, format.columnCycles);
    row(at);
}

void
Bus::statusByte(uint8_t value)
{
    ++stats.statusReads;
    target.die->stats().tor += timing.statusByte;
    occupy("status", timing.statusByte, value);
    wait(timing.tRHW);
}

uint8_t
Bus::readStatus(bool enhanced, uint32_t plane)
{
    forStatus();
    command(enhanced ? opcode::StatusEnhanced : opcode::Status);
    if (enhanced) {
        row({plane == NoIndex ? 0 : plane, 0, 0});
    }
    wait(timing.tWHR);
    const uint8_t value = target.die->status(_cursor, plane);
    statusByte(value);
    return value;
}

void
Bus::countStatusReads(const Target &of, bool enhanced, uint64_t reads)
{
    DieStats &die = of.die->stats();
    die.cle += reads * timing.cycle;
    die.ale += enhanced ? reads * format.rowCycles * timing.cycle : 0;
    die.tor += reads * timing.statusByte;
    stats.statusReads += reads;
    stats.statusTime += reads * statusLength(enhanced);
}

Time
Bus::statusDelay(bool enhanced) const
{
    return (1 + (enhanced ? format.rowCycles : 0)) * timing.cycle +
           timing.tWHR;
}

Time
Bus::statusLength(bool enhanced) const
{
    return statusDelay(enhanced) + timing.statusByte + timing.tRHW;
}

void
Bus::showPause(Time when, uint32_t bytesLeft)
{
    if (trace) {
        record("pause", when, when, bytesLeft);
    }
}

} // namespace gemflash
