#include "gemflash/channel/bus.hh"

namespace gemflash
{

void
Bus::setFormat(const AddressFormat &given)
{
    format = given;
    cycles = CycleTable(timing, format);
}

void
Bus::record(const char *kind, Time start, Time end, int64_t value)
{
    trace->record(channel, start, end, kind, target.way, target.lun, value);
}

/** Traces the row's cycles from the cursor on, and leaves the cursor alone. */
void
Bus::traceRow(const Cycles &row, PageAddress at, uint32_t column, uint8_t mode)
{
    Time start = _cursor;
    // An address goes least significant byte first.
    const auto show = [&](const char *kind, uint64_t value, uint32_t count) {
        for (uint32_t i = 0; i < count; ++i, start += timing.cycle) {
            record(kind, start, start + timing.cycle, uint8_t(value >> 8 * i));
        }
    };
    for (const uint16_t part : row.parts) {
        switch (part) {
            case Cycles::Column:
                show("addr", column, format.columnCycles);
                break;
            case Cycles::Row:
                show("addr", format.row(target.lun, at), format.rowCycles);
                break;
            case Cycles::Lun:
                show("addr", target.lun, 1);
                break;
            case Cycles::RetryFeature:
                show("addr", ReadRetryFeature, 1);
                break;
            case Cycles::Mode:
                show("cmd", mode, 1);
                break;
            case Cycles::Unused:
                break;
            default:
                show("cmd", part, 1);
        }
    }
}

void
Bus::singleCycle(const char *kind, Time length, uint8_t value)
{
    if (trace) {
        record(kind, _cursor, _cursor + length, value);
    }
    wait(length);
}

void
Bus::commandCycle(uint8_t opcode)
{
    target.die->stats().cle += timing.cycle;
    singleCycle("cmd", timing.cycle, opcode);
}

void
Bus::addressCycle(uint8_t byte)
{
    target.die->stats().ale += timing.cycle;
    singleCycle("addr", timing.cycle, byte);
}

void
Bus::statusByte(uint8_t value)
{
    ++stats.statusReads;
    target.die->stats().tor += timing.statusByte;
    singleCycle("status", timing.statusByte, value);
    wait(timing.tRHW);
}

uint8_t
Bus::readStatus(bool enhanced, uint32_t plane)
{
    forStatus();
    send(askStatus(enhanced), {plane == NoIndex ? 0 : plane, 0, 0});
    const uint8_t value = target.die->commands().status(_cursor, plane);
    statusByte(value);
    return value;
}

void
Bus::countStatusReads(const Target &of, bool enhanced, uint64_t reads)
{
    const Cycles &ask = askStatus(enhanced);
    DieStats &die = of.die->stats();
    die.cle += reads * ask.opcodeTime;
    die.ale += reads * ask.addressTime;
    die.tor += reads * timing.statusByte;
    stats.statusReads += reads;
    stats.statusTime += reads * statusLength(enhanced);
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
