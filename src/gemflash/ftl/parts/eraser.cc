#include "gemflash/ftl/parts/eraser.hh"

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
    const uint64_t badLanes = tools.groups.badLanes(group);
    for (uint32_t lane = 0; lane < ops.geometry.lanes; ++lane) {
        FlashOp *erase =
            badLanes >> lane & 1 ? nullptr : ops.erase(group, lane);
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
    const uint64_t badLanes = tools.groups.badLanes(group);
    tools.stats.grownBadBlocks += __builtin_popcountll(badLanes);
    tools.allocator.release(
        group, badLanes && !tools.ops.blocks.repair(group, badLanes));
    group = NoIndex;
    return true;
}

} // namespace gemflash
