#pragma once

#include "gemflash/channel/transaction.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/** NANDFlashSim's schedulers: where a channel's consecutive pages lie. */
enum class Striping : uint8_t
{
    /** On the next die. A die fills one block at a time, so no planes join. */
    DieFirst,
    /** On the next plane, so that they join, and then on the next die. */
    PlaneFirst
};

/** Gives the transaction the place of the channel's `index`th page. */
inline void
stripe(Transaction &transaction, uint64_t index, Striping order,
       const DieSettings &die, uint32_t dies)
{
    const auto digit = [&index](uint32_t base) {
        const auto value = uint32_t(index % base);
        index /= base;
        return value;
    };
    // A one-shot word line stays together.
    const uint32_t together = die.wordLinePages();
    PageAddress &at = transaction.at;
    at.page = digit(together);
    if (order == Striping::PlaneFirst) {
        at.plane = digit(die.planes);
    }
    transaction.die = digit(dies);
    at.page += together * digit(die.pages / together);
    if (order == Striping::DieFirst) {
        at.plane = digit(die.planes);
    }
    at.block = digit(die.blocks);
}

} // namespace gemflash
