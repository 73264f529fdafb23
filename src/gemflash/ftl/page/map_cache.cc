#include "gemflash/ftl/page/map_cache.hh"

#include "gemflash/cache/settings.hh"

namespace gemflash
{

MapCache::MapCache(const FtlContext &context)
    : firstPage(context.plan.hostUnits),
      entriesPerPage(context.geometry.unitBytes / context.plan.map.entryBytes),
      capacity(context.settings.map_cache / context.geometry.unitBytes),
      flags(context.plan.units - firstPage),
      evictor("buffer.eviction",
              CacheSettings(context.settings.texts()).eviction,
              context.settings.texts(), capacity)
{}

void
MapCache::resize(uint64_t pages)
{
    capacity = pages;
    evictor.resize(capacity);
    while (evictor.size() > capacity) {
        evict();
    }
}

MapCache::Lookup
MapCache::use(Unit page, bool modify)
{
    const uint32_t index = page.value - firstPage;
    uint8_t &state = flags[index];
    const Lookup found = state & Loading              ? Lookup::Pending
                         : state & (Cached | Evicted) ? Lookup::Hit
                                                      : Lookup::Miss;
    if (state & Cached) {
        evictor.hit(index, modify);
    } else {
        if (evictor.size() == capacity) {
            evict();
        }
        evictor.admit(index, index, modify);
    }
    state |=
        Cached | (modify ? Dirty : 0) | (found == Lookup::Miss ? Loading : 0);
    return found;
}

void
MapCache::evict()
{
    const uint32_t index = evictor.choose();
    evictor.remove(index);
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

void
MapCache::visit(Archive &archive)
{
    // Version 1 began with the count of its pages.
    archive.version1Padding(sizeof(uint64_t));
    archive(flags);
    if (archive.version() >= 2) {
        archive(capacity);
        evictor.resize(capacity);
        evictor.visit(archive, [](uint32_t index) { return index; });
    } else {
        Evictor::loadVersion1(archive, [this](uint32_t index) {
            evictor.admit(index, index, flags[index] & Dirty);
        });
    }
    archive(evicted);
}

} // namespace gemflash
