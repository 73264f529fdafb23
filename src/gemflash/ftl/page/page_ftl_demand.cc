// Demand mapping. A read waits for its translation page. An update fetches
// the page too, but nothing waits for that. Dirty pages that are evicted go to
// flash ahead of the next host write, never on collection's account, so that
// the two cannot feed each other for ever.

#include "gemflash/ftl/page/page_ftl.hh"

namespace gemflash
{

bool
PageFtl::lookUp(Unit unit, bool modify)
{
    const Unit page = mapCache->pageOf(unit);
    const MapCache::Lookup found = mapCache->use(page, modify);
    if (found != MapCache::Lookup::Miss) {
        return found == MapCache::Lookup::Hit;
    }
    const Slot slot = space.slotOf(page);
    if (slot == Unmapped) {
        mapCache->arrived(page);
        return true;
    }
    ++stats.mapReads;
    FlashOp &fetch = flash.read(slot, FlashOp::Owner::Map);
    fetch.unit = page;
    flash.send(fetch, modify ? Transaction::Priority::Ordered
                             : Transaction::Priority::Read);
    return false;
}

void
PageFtl::mapPageArrived(const FlashOp &fetch)
{
    mapCache->arrived(fetch.unit);
    const auto waiting = waitingReads.extract(fetch.unit.value);
    if (waiting.empty()) {
        return;
    }
    for (const auto [unit, token] : waiting.mapped()) {
        const Slot slot = space.slotOf(unit);
        if (slot != Unmapped) {
            readSlot(unit, slot, token);
            continue;
        }
        // It was trimmed while it waited.
        FlashOp empty;
        empty.unit = unit;
        empty.count = 1;
        empty.token = token;
        empty.queued = empty.started = empty.finished = fetch.finished;
        empty.tags.assign(layout.unitSectors, EmptyTag);
        client.unitsRead(empty);
    }
}

bool
PageFtl::writeBackMap()
{
    if (!mapWritesOwed) {
        mapWritesOwed = mapCache->toWrite().size();
    }
    // Less than a word line waits for more, rather than be padded.
    while (*mapWritesOwed >= layout.normal.wordLine) {
        size_t count = std::min<size_t>(*mapWritesOwed, layout.programUnit);
        count -= count % layout.normal.wordLine;
        mapWrites.clear();
        for (size_t i = 0; i < count; ++i) {
            mapWrites.push_back({mapCache->toWrite()[i], 0, nullptr, false});
        }
        count = program(mapWrites.data(), count, FlashOp::Owner::Map);
        if (count == 0) {
            return false;
        }
        stats.mapWrites += count;
        *mapWritesOwed -= count;
        while (count-- > 0) {
            mapCache->written();
        }
    }
    return true;
}

} // namespace gemflash
