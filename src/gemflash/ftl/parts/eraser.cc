#include "gemflash/ftl/parts/eraser.hh"

#include <algorithm>

namespace gemflash
{

bool
Eraser::start(uint32_t victim, SearchCost *cost)
{
    group = victim;
    search = cost;
    return eraseIfUnread();
}

bool
Eraser::eraseIfUnread()
{
    OpBuilder &ops = tools.ops;
    awaitsReaders = ops.beingRead(group);
    if (awaitsReaders) {
        return false;
    }
    const std::vector<uint32_t> badLanes = tools.groups.badLanes(group);
    for (uint32_t lane = 0; lane < ops.geometry.lanes; ++lane) {
        FlashOp *erase = std::count(badLanes.begin(), badLanes.end(), lane) > 0
                             ? nullptr
                             : ops.erase(group, lane);
        if (!erase) {
            tools.groups.markBad(group, lane);
            continue;
        }
        if (search) {
            search->chargeTo(*erase);
        }
        ++outstanding;
        ops.send(*erase, tools.priority);
    }
    return releaseIfErased();
}

bool
Eraser::eraseEnded(const FlashOp &erase)
{
    if (erase.failed) {
        tools.groups.markBad(group, tools.ops.geometry.laneOf(erase));
    }
    if (search) {
        search->paidFor = NoIndex;
    }
    --outstanding;
    return releaseIfErased();
}

bool
Eraser::releaseIfErased()
{
    if (outstanding > 0) {
        return false;
    }
    GEMFLASH_CHECK(!tools.ops.beingRead(group));
    const std::vector<uint32_t> badLanes = tools.groups.badLanes(group);
    tools.stats.grownBadBlocks += badLanes.size();
    tools.allocator.release(
        group, !badLanes.empty() && !tools.ops.blocks.repair(group, badLanes));
    group = NoIndex;
    return true;
}

} // namespace gemflash
