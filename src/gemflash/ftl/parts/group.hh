#pragma once

#include "gemflash/core/formula_table.hh"

namespace gemflash
{

/** One block from each plane of a die, filled and erased together. */
struct Group
{
    enum class State : uint8_t
    {
        Free,
        Open,
        /** Takes no more data, but programs are still on their way. */
        Sealed,
        Closed,
        Victim,
        Retired
    };

    /** The count of host units written when it was closed. */
    uint64_t closedAt = 0;
    /** A bit for each plane whose block has failed. */
    uint64_t badPlanes = 0;
    uint32_t valid = 0;
    /** Slots handed out. */
    uint32_t used = 0;
    uint32_t programs = 0;
    /** Drive images have this place. */
    uint32_t vacant = 0;
    uint32_t erases = 0;
    State state = State::Free;
    /** It holds what the starting fill put there. */
    bool byFormula = false;
    /** Fills the padding, which drive images hold too. */
    uint16_t unused = 0;
};

using Groups = FormulaTable<Group>;

} // namespace gemflash
