#pragma once

#include "gemflash/channel/address_format.hh"
#include "gemflash/channel/bus_timing.hh"
#include "gemflash/channel/bus_trace.hh"
#include "gemflash/channel/channel_stats.hh"
#include "gemflash/nand/die.hh"

namespace gemflash
{

/** A die, and where it sits on its channel. */
struct Target
{
    Die *die = nullptr;
    uint32_t way = 0;
    uint32_t lun = 0;
};

enum class Direction : uint8_t
{
    In,
    Out
};

/**
 * A channel's wires. Every cycle moves a cursor on, and is counted and
 * traced; none needs an event. Who may use the wires is decided elsewhere.
 */
class Bus
{
  public:
    explicit Bus(const ChannelSettings &settings) : timing(settings) {}

    /** A run of cycles and the wait after it, worked out once. */
    struct Cycles
    {
        Time opcodes = 0;
        Time addresses = 0;
        Time length = 0;
    };

    void setFormat(const AddressFormat &given);

    /** The end of the last cycle or wait. */
    Time cursor() const { return _cursor; }

    /** Addresses `to` from `now`, or as soon after as the wires allow. */
    void select(Time now, const Target &to)
    {
        _cursor = std::max(_cursor, now);
        target = to;
        account = &stats.commandTime;
    }

    /** What follows, until the next select, is a status read. */
    void forStatus() { account = &stats.statusTime; }

    void command(uint8_t opcode)
    {
        target.die->stats().cle += timing.cycle;
        occupy("cmd", timing.cycle, opcode);
    }

    /** The low `cycles` bytes of `value`, least first. */
    void address(uint64_t value, uint32_t cycles)
    {
        target.die->stats().ale += cycles * timing.cycle;
        if (!trace) {
            wait(cycles * timing.cycle);
            return;
        }
        for (uint32_t i = 0; i < cycles; ++i) {
            occupy("addr", timing.cycle, uint8_t(value >> 8 * i));
        }
    }

    void row(PageAddress at)
    {
        address(format.row(target.lun, at), format.rowCycles);
    }

    /** An opcode, a column, a row and a wait. */
    void commandAt(uint8_t opcode, uint32_t column, const PageAddress &at,
                   Time pause = 0)
    {
        if (trace) {
            traceCommandAt(opcode, column, at);
            wait(pause);
            return;
        }
        countCycles(1, pause);
    }

    /** The same, with a second opcode before the wait. */
    void commandAt(uint8_t opcode, uint32_t column, const PageAddress &at,
                   uint8_t second, Time pause)
    {
        if (trace) {
            traceCommandAt(opcode, column, at);
            command(second);
            wait(pause);
            return;
        }
        countCycles(2, pause);
    }

    /** An opcode that makes the die busy, and the tWB that follows it. */
    void confirm(uint8_t opcode)
    {
        if (trace) {
            record("cmd", _cursor, _cursor + timing.cycle, opcode);
        }
        target.die->stats().cle += timing.cycle;
        wait(timing.cycle + timing.tWB);
    }

    /** Holds the wires for a wait that the protocol demands. */
    void wait(Time time)
    {
        *account += time;
        _cursor += time;
    }

    void waitUntil(Time time) { wait(std::max(time, _cursor) - _cursor); }

    void preamble(Direction direction)
    {
        wait(direction == Direction::In ? timing.writePreamble
                                        : timing.readPreamble);
    }

    Time postamble(Direction direction) const
    {
        return direction == Direction::In ? timing.writePostamble
                                          : timing.readPostamble;
    }

    /** A burst of `length`, its postamble, and the turn-round after it. */
    void data(Direction direction, uint32_t bytes, Time length)
    {
        const bool in = direction == Direction::In;
        if (trace) {
            record(in ? "din" : "dout", _cursor, _cursor + length, bytes);
        }
        account = &stats.commandTime;
        playBurst(direction, bytes, length, *target.die);
    }

    /** The same with no trace, and for a die that need not be selected. */
    void playBurst(Direction direction, uint32_t bytes, Time length, Die &die)
    {
        const bool in = direction == Direction::In;
        const Time after = postamble(direction) + (in ? 0 : timing.tRHW);
        (in ? die.stats().tir : die.stats().tor) += length;
        (in ? stats.bytesIn : stats.bytesOut) += bytes;
        stats.dataTime += length;
        stats.commandTime += after;
        _cursor += length + after;
    }

    /** Likewise for cycles and a further wait. Returns when that ends. */
    Time play(Time start, const Cycles &cycles, Die &die, Time pause = 0)
    {
        die.stats().cle += cycles.opcodes;
        die.stats().ale += cycles.addresses;
        stats.commandTime += cycles.length + pause;
        return _cursor = start + cycles.length + pause;
    }

    /** The byte of a status read, and the turn-round after it. */
    void statusByte(uint8_t value);
    /** A whole status read, with 78h if `enhanced`; returns the byte. */
    uint8_t readStatus(bool enhanced, uint32_t plane);
    /** Counts `reads` status reads without their cycles; moves no cursor. */
    void countStatusReads(const Target &of, bool enhanced, uint64_t reads);
    /** From the start of a status read until the die drives its byte. */
    Time statusDelay(bool enhanced) const;
    Time statusLength(bool enhanced) const;
    void skipTo(Time time) { _cursor = time; }

    /** Traces that the selected die is busy from the cursor on. */
    void showBusy(Time until, uint32_t plane = NoIndex)
    {
        if (trace && until > _cursor) {
            record("busy", _cursor, until,
                   plane == NoIndex ? -1 : int64_t(plane));
        }
    }
    /** Traces that the burst which just ended is only paused. */
    void showPause(Time when, uint32_t bytesLeft);

  private:
    void occupy(const char *kind, Time length, int64_t value)
    {
        if (trace) {
            record(kind, _cursor, _cursor + length, value);
        }
        wait(length);
    }

    /** Of opcodes, a column and a row. */
    void countCycles(uint32_t opcodes, Time pause)
    {
        DieStats &die = target.die->stats();
        die.cle += opcodes * timing.cycle;
        die.ale += addressTime;
        wait(opcodes * timing.cycle + addressTime + pause);
    }

    void traceCommandAt(uint8_t opcode, uint32_t column, PageAddress at);
    void record(const char *kind, Time start, Time end, int64_t value);

    Counter *account = nullptr;
    Target target;
    Time _cursor = 0;
    Time addressTime = 0;

  public:
    /** What starts a read, its data, or a program's; and what ends that. */
    Cycles sensing;
    Cycles unloading;
    Cycles loading;
    Cycles loadingSlc;
    Cycles confirming;
    BusTrace *trace = nullptr;
    const BusTiming timing;
    AddressFormat format;
    uint32_t channel = 0;
    ChannelStats stats;
};

} // namespace gemflash
