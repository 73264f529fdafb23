#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Numbered times that can each be moved, and which of them comes first; of
 * equal ones, the lowest number. They lie in a tournament tree, so a move
 * takes a few steps and no branch that could be mispredicted.
 */
class Alarms
{
  public:
    /** Returns the number of a new one, which is set to Never. */
    uint32_t add();

    Time firstTime() const { return first; }
    uint32_t firstNumber() const { return root & NumberMask; }
    /** The first time but for that alarm's, or an earlier one. */
    Time firstTimeBut(uint32_t number) const
    {
        uint64_t entry = Never;
        size_t at = leaves + number;
        do {
            entry = std::min(entry, tree[at ^ 1]);
            at /= 2;
        } while (at > 1);
        return epoch + (entry >> NumberBits);
    }

    /** Whether set() takes that time as it is. */
    bool holds(Time when) const
    {
        // Never wraps round to 0.
        return when + 1 <= limit;
    }

    /**
     * Returns a time that it holds: `when`, or one that is minutes from `now`.
     * No alarm may lie before `now`, and none will be held after `last`.
     */
    Time reachFor(Time now, Time when, Time last);

    void set(uint32_t number, Time when)
    {
        uint64_t *const nodes = tree.data();
        uint64_t entry = std::min(when - epoch, Off) << NumberBits | number;
        size_t at = leaves + number;
        nodes[at] = entry;
        do {
            entry = std::min(entry, nodes[at ^ 1]);
            at /= 2;
            nodes[at] = entry;
        } while (at > 1);
        root = entry;
        const Time offset = entry >> NumberBits;
        first = offset == Off ? Never : epoch + offset;
    }

  private:
    /** An entry is one word: the time since `epoch`, and then the number. */
    static constexpr unsigned NumberBits = 16;
    static constexpr uint64_t NumberMask = (1 << NumberBits) - 1;
    static constexpr Time Off = Never >> NumberBits;

    Time first = Never;
    uint64_t root = Never;
    Time epoch = 0;
    Time limit = Off;
    size_t leaves = 2;
    /** Node N has the lesser of nodes 2N and 2N + 1. */
    std::vector<uint64_t> tree = std::vector<uint64_t>(2 * leaves, Never);
    uint32_t count = 0;
};

} // namespace gemflash
