#include "gemflash/core/alarms.hh"

#include "gemflash/core/errors.hh"

namespace gemflash
{

uint32_t
Alarms::add()
{
    if (count > NumberMask) {
        throw InputError("geometry.channels: the drives have over 65,536 "
                         "channels in all; use fewer");
    }
    if (count == leaves) {
        tree.insert(tree.begin(), leaves, Never);
        leaves *= 2;
        tree.resize(2 * leaves, Never);
        for (size_t at = leaves - 1; at > 0; --at) {
            tree[at] = std::min(tree[2 * at], tree[2 * at + 1]);
        }
    }
    return count++;
}

Time
Alarms::reachFor(Time now, Time when, Time last)
{
    for (uint64_t &entry : tree) {
        if (entry >> NumberBits != Off) {
            entry -= (now - epoch) << NumberBits;
        }
    }
    epoch = now;
    limit = std::min(epoch + Off, last + 1);
    return std::min(when, now + Off / 2);
}

} // namespace gemflash
