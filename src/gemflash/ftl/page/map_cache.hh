#pragma once

#include <deque>

#include "gemflash/cache/evictor.hh"
#include "gemflash/ftl/ftl_type.hh"

namespace gemflash
{

/**
 * Which translation pages of a demand-mapped FTL are in a cache. Each is a
 * mapping unit after the host's, and is read, written and collected like any
 * other.
 */
class MapCache
{
  public:
    /** It starts with the size of ftl.map_cache. */
    explicit MapCache(const FtlContext &context);

    void resize(uint64_t pages);
    void showStats(FtlStats &stats) const
    {
        evictor.showStats(stats, "eviction");
    }

    enum class Lookup : uint8_t
    {
        Hit,
        /** The caller must fetch the page, and then call arrived(). */
        Miss,
        /** Someone else's fetch is on its way. */
        Pending
    };

    /** The translation page that has the unit's entry. */
    Unit pageOf(Unit unit) const
    {
        return {firstPage + unit.value / entriesPerPage};
    }
    Unit endOfPage(Unit unit) const
    {
        return {(unit.value / entriesPerPage + 1) * entriesPerPage};
    }

    /** In DRAM, or on its way there. */
    bool holds(Unit page) const
    {
        return flags[page.value - firstPage] & (Cached | Loading | Evicted);
    }
    bool isLoading(Unit page) const
    {
        return flags[page.value - firstPage] & Loading;
    }
    Lookup use(Unit page, bool modify);
    void arrived(Unit page) { flagsOf(page) &= ~Loading; }

    /** Dirty pages that were evicted, oldest first. */
    const std::deque<Unit> &toWrite() const { return evicted; }
    /** The oldest of them is on its way to flash. */
    void written();
    /** Adds a page to them, as after its program failed. */
    void writeAgain(Unit page);

    void visit(Archive &archive);

  private:
    enum Flag : uint8_t
    {
        Cached = 1,
        Loading = 2,
        Dirty = 4,
        Evicted = 8
    };

    uint8_t &flagsOf(Unit page) { return flags[page.value - firstPage]; }
    void evict();

    uint64_t firstPage;
    uint32_t entriesPerPage;
    uint64_t capacity;
    std::vector<uint8_t> flags;
    /** A page's frame is its number among the map's pages. */
    Evictor evictor;
    std::deque<Unit> evicted;
};

} // namespace gemflash
