#include "gemflash/front/nvme/arbiter.hh"

#include <algorithm>

#include "gemflash/core/errors.hh"

namespace gemflash::nvme
{

Arbiter::Turn
Arbiter::next(const Ready &ready, const ArbitrationRules &rules)
{
    if (!rules.weighted) {
        return turnIn(0, ready[0] | ready[1] | ready[2] | ready[3],
                      rules.burst);
    }
    if (ready[0].any()) {
        return turnIn(0, ready[0], rules.burst);
    }
    GEMFLASH_CHECK((ready[1] | ready[2] | ready[3]).any());
    while (true) {
        for (uint32_t rank = 1; rank < ready.size(); ++rank) {
            if (ready[rank].any() && spent[rank] < rules.weights[rank]) {
                return turnIn(
                    rank, ready[rank],
                    std::min(rules.burst, rules.weights[rank] - spent[rank]));
            }
        }
        // Every priority that has commands has used its share: start a new
        // round.
        spent = {};
    }
}

void
Arbiter::took(const Turn &turn, uint32_t commands)
{
    lastServed[turn.rank] = turn.queue;
    spent[turn.rank] += commands;
}

Arbiter::Turn
Arbiter::turnIn(uint32_t rank, const QueueSet &ready, uint32_t most) const
{
    GEMFLASH_CHECK(ready.any());
    uint32_t queue = (lastServed[rank] + 1) % MaxQueues;
    while (!ready[queue]) {
        queue = (queue + 1) % MaxQueues;
    }
    return {queue, most, rank};
}

} // namespace gemflash::nvme
