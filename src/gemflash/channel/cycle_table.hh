#pragma once

#include "gemflash/channel/address_format.hh"
#include "gemflash/channel/bus_timing.hh"

namespace gemflash
{

/** Which way data moves: into a die, or out of it. */
enum class Direction : uint8_t
{
    In,
    Out
};

/** A row of the cycle table: some bus cycles, and the wait after them. */
struct Cycles
{
    /** One of these, or below 100h an opcode. */
    enum Part : uint16_t
    {
        /** The address cycles of a column, and of a row. */
        Column = 0x100,
        Row,
        /** One address cycle each: the die, and ReadRetryFeature. */
        Lun,
        RetryFeature,
        /** An opcode that the sender chooses, such as a ReadMode. */
        Mode,
        Unused
    };

    /** The same cycles with no wait after them. */
    Cycles withoutWait() const
    {
        return {opcodeTime, addressTime, opcodeTime + addressTime, parts};
    }

    /** The time of the opcode cycles, and of the address cycles. */
    Time opcodeTime = 0;
    Time addressTime = 0;
    /** Both, and the wait. */
    Time length = 0;
    std::array<uint16_t, 4> parts{Unused, Unused, Unused, Unused};
};

/**
 * Every sequence of cycles that a channel sends. The long way, the express
 * path, the bus trace and the statistics all read it, so a change to a
 * command's cycles or waits is made only in cycle_table.cc.
 *
 * A read is `sense` for each plane, tR, and then `unload` and data for each.
 * A program is `load`, data and `confirm` for each plane and page, and then
 * tPROG. The die is busy for tDBSY after every `sense` or `confirm` but the
 * last.
 */
struct CycleTable
{
    CycleTable() = default;
    CycleTable(const BusTiming &timing, const AddressFormat &format);

    /** What follows a burst of data. */
    struct BurstTail
    {
        /** Belongs to the burst: its transaction ends after this. */
        Time postamble = 0;
        /** Delays only the next cycle on the bus. */
        Time turnRound = 0;
    };

    const BurstTail &tail(Direction direction) const
    {
        return direction == Direction::In ? dataIn : dataOut;
    }

    Cycles sense;
    /** Starts a read's data, or resumes it after a pause. */
    Cycles unload;
    BurstTail dataOut;
    BurstTail dataIn;
    /** Start a program's data, for a block in its normal mode or as SLC. */
    Cycles load;
    Cycles loadSlc;
    /** One opcode that makes the die busy. */
    Cycles confirm;

    /** Resumes a program's data after a pause. */
    Cycles resumeLoad;
    /** These take the place of `load` and the data in a copyback. */
    Cycles copyback;
    Cycles copybackSlc;
    Cycles erase;
    Cycles suspend;
    Cycles resume;
    /** Precedes the four bytes that set a read's retry level. */
    Cycles setRetryLevel;
    /** Precede the status byte: of a way's only die, or of a die and plane. */
    Cycles status;
    Cycles statusEnhanced;
};

} // namespace gemflash
