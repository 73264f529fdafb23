#pragma once

#include "gemflash/channel/bus_trace.hh"
#include "gemflash/channel/channel_stats.hh"
#include "gemflash/channel/cycle_table.hh"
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

/**
 * A channel's wires. A cycle needs no event: it is counted, traced, and moves
 * the cursor, which is the time until which the wires are taken. Who may use
 * them is decided elsewhere.
 */
class Bus
{
  public:
    explicit Bus(const ChannelSettings &settings) : timing(settings) {}

    /** Builds the cycle table, which depends on the length of an address. */
    void setFormat(const AddressFormat &given);

    /** The end of the last cycle or wait. */
    Time cursor() const { return _cursor; }
    /** Moves the cursor, and counts nothing. */
    void setCursor(Time time) { _cursor = time; }

    /** Addresses `to` from `now`, or as soon after as the wires allow. */
    void select(Time now, const Target &to)
    {
        _cursor = std::max(_cursor, now);
        target = to;
        account = &stats.commandTime;
    }

    /** Counts what follows, until the next select(), as status time. */
    void forStatus() { account = &stats.statusTime; }

    /**
     * Sends a row of the cycle table to the selected die. The other arguments
     * fill the row's Row, Column and Mode parts, and matter only to a trace.
     */
    void send(const Cycles &row, const PageAddress &at = {},
              uint32_t column = 0, uint8_t mode = 0)
    {
        if (trace) {
            traceRow(row, at, column, mode);
        }
        countOnDie(row, *target.die);
        wait(row.length);
    }

    /**
     * The same from `start`, with no trace and no select(), and followed by a
     * further wait of `pause`. Returns the new cursor.
     */
    Time sendUntraced(Time start, const Cycles &row, Die &die, Time pause = 0)
    {
        countOnDie(row, die);
        stats.commandTime += row.length + pause;
        return _cursor = start + row.length + pause;
    }

    /** A burst of data that lasts `length`, and its tail. */
    void data(Direction direction, uint32_t bytes, Time length)
    {
        if (trace) {
            record(direction == Direction::In ? "din" : "dout", _cursor,
                   _cursor + length, bytes);
        }
        account = &stats.commandTime;
        dataUntraced(direction, bytes, length, *target.die);
    }

    /** The same, with no trace and no select(). */
    void dataUntraced(Direction direction, uint32_t bytes, Time length,
                      Die &die)
    {
        const bool in = direction == Direction::In;
        const CycleTable::BurstTail &tail = cycles.tail(direction);
        const Time after = tail.postamble + tail.turnRound;
        (in ? die.stats().tir : die.stats().tor) += length;
        (in ? stats.bytesIn : stats.bytesOut) += bytes;
        stats.dataTime += length;
        stats.commandTime += after;
        _cursor += length + after;
    }

    /** Holds the wires for a wait that the protocol demands. */
    void wait(Time time)
    {
        *account += time;
        _cursor += time;
    }

    void waitUntil(Time time) { wait(std::max(time, _cursor) - _cursor); }

    // Single cycles, for the bench's user, who composes commands by hand.
    void commandCycle(uint8_t opcode);
    void addressCycle(uint8_t byte);
    /** The byte of a status read, and the turn-round after it. */
    void statusByte(uint8_t value);

    /** A whole status read, with 78h if `enhanced`. Returns the byte. */
    uint8_t readStatus(bool enhanced, uint32_t plane);
    /** Counts so many status reads, without a trace or moving the cursor. */
    void countStatusReads(const Target &of, bool enhanced, uint64_t reads);
    /** From the start of a status read until the die drives its byte. */
    Time statusDelay(bool enhanced) const
    {
        return askStatus(enhanced).length;
    }
    Time statusLength(bool enhanced) const;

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
    static void countOnDie(const Cycles &row, Die &die)
    {
        die.stats().cle += row.opcodeTime;
        die.stats().ale += row.addressTime;
    }

    const Cycles &askStatus(bool enhanced) const
    {
        return enhanced ? cycles.statusEnhanced : cycles.status;
    }

    void singleCycle(const char *kind, Time length, uint8_t value);
    void traceRow(const Cycles &row, PageAddress at, uint32_t column,
                  uint8_t mode);
    void record(const char *kind, Time start, Time end, int64_t value);

    /** The statistic to which waits and cycles are added. */
    Counter *account = nullptr;
    Target target;
    Time _cursor = 0;

  public:
    BusTrace *trace = nullptr;
    ChannelStats stats;
    CycleTable cycles;
    const BusTiming timing;
    AddressFormat format;
    /** The channel's index in its drive, for the trace. */
    uint32_t channel = 0;
};

} // namespace gemflash
