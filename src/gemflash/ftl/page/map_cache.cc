#include "gemflash/ftl/page/map_cache.hh"

namespace gemflash
{

MapCache::MapCache(const FtlContext &context, FtlStats &counters)
    : firstPage(context.plan.hostUnits),
      entriesPerPage(context.geometry.unitBytes / context.plan.map.entryBytes),
      stats(counters),
      capacity(context.settings.map_cache / context.geometry.unitBytes),
      flags(context.plan.units - firstPage), byUse(1, flags.size())
{}

MapCache::Lookup
MapCache::use(Unit page, bool modify)
{
    const uint32_t index = page.value - firstPage;
    uint8_t &state = flags[index];
    const Lookup found = state & Loading              ? Lookup::Pending
                         : state & (Cached | Evicted) ? Lookup::Hit
                                                      : Lookup::Miss;
    ++(found == Lookup::Hit ? stats.mapHits : stats.mapMisses);
    if (state & Cached) {
        byUse.remove(0, index);
    } else if (cached == capacity) {
        evictOldest();
    } else {
        ++cached;
    }
    byUse.pushBack(0, index);
    state |=
        Cached | (modify ? Dirty : 0) | (found == Lookup::Miss ? Loading : 0);
    return found;
}

void
MapCache::evictOldest()
{
    const uint32_t index = byUse.front();
    byUse.remove(0, index);
    if (flags[index] & Dirty) {
        writeAgain({firstPage + index});
    }
    flags[index] &= ~(Cached | Dirty);
}

void
MapCache::writeAgain(Unit page)
{
    if (!(flagsOf(page) & Evicted)) {
        flagsOf(page) |= Evicted;
        evicted.push_back(page);
    }
}

void
MapCache::written()
{
    flagsOf(evicted.front()) &= ~Evicted;
    evicted.pop_front();
}

} // namespace gemflash
