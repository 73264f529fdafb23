#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A set of numbered alarms, each with a time that can be changed. It knows the
 * earliest; the lowest number wins a tie. The alarms are the leaves of a
 * tournament tree, so a change takes log2(count) steps and has no branch that
 * the processor could mispredict.
 */
class Alarms
{
  public:
    /** Adds an alarm, set to Never, and returns its number. */
    uint32_t add();

    Time firstTime() const { return first; }
    uint32_t firstNumber() const { return root & NumberMask; }

    /** Whether `when` is near enough for set(). If not, call reachFor(). */
    bool holds(Time when) const
    {
        // Adding 1 turns Never into 0, so Never always passes.
        return when + 1 <= limit;
    }

    /**
     * Moves `epoch` up to `now`, and returns a time that set() can take:
     * `when`, or about 140 s from now if `when` is later than that. No alarm
     * may be earlier than `now`. From here on, holds() rejects times after
     * `last`.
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
    /**
     * A tree entry packs the time since `epoch` (48 bits, or 281 s) above the
     * alarm's number, so one comparison orders by both.
     */
    static constexpr unsigned NumberBits = 16;
    static constexpr uint64_t NumberMask = (1 << NumberBits) - 1;
    /** The packed time of an alarm that is set to Never. */
    static constexpr Time Off = Never >> NumberBits;

    Time first = Never;
    uint64_t root = Never;
    Time epoch = 0;
    Time limit = Off;
    size_t leaves = 2;
    /** Node N holds the lesser of nodes 2N and 2N + 1. Node 1 is the root. */
    std::vector<uint64_t> tree = std::vector<uint64_t>(2 * leaves, Never);
    uint32_t count = 0;
};

} // namespace gemflash
