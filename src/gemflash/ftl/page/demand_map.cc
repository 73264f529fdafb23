#include "gemflash/ftl/page/demand_map.hh"

namespace gemflash
{

DemandMap::DemandMap(const FtlContext &context, const Mapping &maps,
                     OpBuilder &builder, HostReads &reads, FtlStats &counters)
    : geometry(context.geometry), mapping(maps), ops(builder),
      hostReads(reads), client(context.client), stats(counters),
      cache(context, counters)
{}

void
DemandMap::read(Unit unit, Slot slot, uint64_t token, Issuer issuer)
{
    if (lookUp(unit, false, issuer)) {
        hostReads.read(unit, slot, token, issuer);
    } else {
        waiting[cache.pageOf(unit).value].push_back({unit, token, issuer});
    }
}

bool
DemandMap::lookUp(Unit unit, bool modify, Issuer issuer)
{
    const Unit page = cache.pageOf(unit);
    const MapCache::Lookup found = cache.use(page, modify);
    if (found != MapCache::Lookup::Miss) {
        return found == MapCache::Lookup::Hit;
    }
    const Slot slot = mapping.slotOf(page);
    if (slot == Unmapped) {
        cache.arrived(page);
        return true;
    }
    ++stats.mapReads;
    FlashOp &fetch = ops.read(slot, FlashOp::Owner::Map, issuer);
    fetch.unit = page;
    ops.send(fetch, modify ? Transaction::Priority::Ordered
                           : Transaction::Priority::Read);
    return false;
}

void
DemandMap::pageArrived(const FlashOp &fetch)
{
    cache.arrived(fetch.unit);
    const auto reads = waiting.extract(fetch.unit.value);
    if (reads.empty()) {
        return;
    }
    for (const auto [unit, token, issuer] : reads.mapped()) {
        const Slot slot = mapping.slotOf(unit);
        if (slot != Unmapped) {
            hostReads.read(unit, slot, token, issuer);
            continue;
        }
        // The unit was trimmed while it waited, so it reads as zeros.
        FlashOp empty;
        empty.unit = unit;
        empty.count = 1;
        empty.token = token;
        empty.queued = empty.started = empty.finished = fetch.finished;
        empty.tags.assign(geometry.unitSectors, EmptyTag);
        client.unitsRead(empty);
    }
}

bool
DemandMap::nextWriteBack()
{
    if (!std::exchange(owing, true)) {
        owed = cache.toWrite().size();
    }
    // Less than a word line waits for more, rather than be padded.
    size_t count = std::min<size_t>(owed, geometry.programUnit);
    count -= count % geometry.normal.wordLine;
    outgoing.clear();
    for (size_t i = 0; i < count; ++i) {
        outgoing.push_back(
            {cache.toWrite()[i], 0, DriveItself, nullptr, false});
    }
    return count > 0;
}

void
DemandMap::wroteBack(size_t pages)
{
    stats.mapWrites += pages;
    owed -= pages;
    while (pages-- > 0) {
        cache.written();
    }
}

} // namespace gemflash
