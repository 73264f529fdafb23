#include "gemflash/ftl/page/demand_map.hh"

namespace gemflash
{

DemandMap::DemandMap(const FtlContext &context, const Mapping &maps,
                     OpBuilder &builder, HostReads &reads, FtlStats &counters)
    : geometry(context.geometry), mapping(maps), ops(builder),
      hostReads(reads), client(context.client), stats(counters),
      cache(context), ownBytes(context.settings.map_cache),
      wanted(context.plan.hostMemory)
{
    cache.showStats(stats);
    if (wanted > 0) {
        hostMap.emplace(context, stats, static_cast<Observer &>(*this));
        grantHostMemory(wanted);
        stats.derive("host_memory_bytes", StatUnit::Byte,
                     "What the host has lent",
                     [this] { return double(granted); });
    }
    // A cached entry holds its unit's number too.
    constexpr uint64_t CachedEntryBytes = 8;
    if (context.settings.map_caching == "entries") {
        entries.resize(std::min(context.settings.map_cache / CachedEntryBytes,
                                context.plan.hostUnits));
    }
}

void
DemandMap::grantHostMemory(uint64_t bytes)
{
    granted = std::min(bytes, wanted);
    cache.resize(std::max(granted, ownBytes) / geometry.unitBytes);
}

void
DemandMap::read(Unit unit, Slot slot, uint64_t token, Issuer issuer)
{
    const bool byEntry = !entries.empty() && !cache.holds(cache.pageOf(unit));
    if (byEntry ? lookUpEntry(unit, issuer) : lookUp(unit, false, issuer)) {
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
    const bool hit = found == MapCache::Lookup::Hit;
    ++(hit ? stats.mapHits : stats.mapMisses);
    if (usesHost()) {
        hostMap->use(page, modify, hit);
    }
    if (found == MapCache::Lookup::Miss &&
        !sendFetch(page, 0, issuer, !modify)) {
        cache.arrived(page);
    }
    return !isAwaited(page);
}

bool
DemandMap::lookUpEntry(Unit unit, Issuer issuer)
{
    const Unit page = cache.pageOf(unit);
    const bool hit = placeOf(unit) == unit.value + 1;
    ++(hit ? stats.mapHits : stats.mapMisses);
    // Reads that wait for one page share its fetch.
    return hit || !(waiting.count(page.value) ||
                    sendFetch(page, FlashOp::OneMapEntry, issuer, true));
}

bool
DemandMap::sendFetch(Unit page, uint64_t token, Issuer issuer, bool urgent)
{
    const Slot slot = mapping.slotOf(page);
    if (slot == Unmapped) {
        return false;
    }
    ++stats.mapReads;
    FlashOp &read = ops.read(slot, FlashOp::Owner::Map, issuer);
    read.unit = page;
    read.token = token;
    ops.send(read, urgent ? Transaction::Priority::Read
                          : Transaction::Priority::Ordered);
    return true;
}

void
DemandMap::pageArrived(const FlashOp &fetch)
{
    if (fetch.token != FlashOp::OneMapEntry) {
        cache.arrived(fetch.unit);
    }
    if (usesHost()) {
        hostMap->store();
    }
    if (!hostMap || !isAwaited(fetch.unit)) {
        resume(fetch.unit,
               fetch.rebuilt ? fetch.passage.rebuilt : fetch.finished);
    }
}

void
DemandMap::pageCrossed(Unit page, Time now)
{
    if (!isAwaited(page)) {
        resume(page, now);
        hostReads.sendGathered();
        ops.dispatch();
    }
}

void
DemandMap::resume(Unit page, Time now)
{
    const auto reads = waiting.extract(page.value);
    if (reads.empty()) {
        return;
    }
    for (const auto [unit, token, issuer] : reads.mapped()) {
        if (!entries.empty()) {
            placeOf(unit) = unit.value + 1;
        }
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
        empty.queued = empty.started = empty.finished = now;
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
        if (usesHost()) {
            hostMap->fetch();
        }
    }
}

void
DemandMap::visit(Archive &archive)
{
    uint64_t asked = archive.version() >= 2 ? wanted : 0;
    archive(owing, owed, cache);
    if (archive.version() >= 2) {
        archive.section(std::to_string(entries.size()),
                        [this](Archive &own) { own(entries); });
        archive(asked, granted);
    }
    if (asked != wanted) {
        refuseSetting("ftl.host_memory", "the checkpoint was taken with " +
                                             sizeText(asked) + "; use that");
    }
    if (hostMap) {
        archive(*hostMap);
    }
}

} // namespace gemflash
