#pragma once

#include "gemflash/core/formula_table.hh"

namespace gemflash
{

/** The state of a group: one block from each lane, erased together. */
struct Group
{
    enum class State : uint8_t
    {
        Free,
        /** A write point is filling it. */
        Open,
        /** Takes no more data, but programs are still on their way. */
        Sealed,
        Closed,
        /** Being emptied, so that it can be erased. */
        Victim,
        /** It lost a block, and is never used again. */
        Retired
    };

    void visit(Archive &archive)
    {
        archive(closedAt, badPlanes, valid, used, programs);
        archive.version1Padding(4);
        archive(erases, state, byFormula);
        archive.version1Padding(2);
        if (archive.version() >= 2) {
            archive(writePoint);
        }
    }

    /** The count of host units written when it was closed. */
    uint64_t closedAt = 0;
    /** A bit for each plane in which its block has failed, on any die. */
    uint64_t badPlanes = 0;
    /** Units that the map points at. */
    uint32_t valid = 0;
    /** Slots handed out, padding included. */
    uint32_t used = 0;
    /** Word lines handed out whose programs have not ended. */
    uint32_t programs = 0;
    uint32_t erases = 0;
    State state = State::Free;
    /** It holds what the starting fill put there. */
    bool byFormula = false;
    /** The one that opened it. */
    uint16_t writePoint = 0;
};

using Groups = FormulaTable<Group>;

} // namespace gemflash
