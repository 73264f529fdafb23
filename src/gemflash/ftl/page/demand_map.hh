#pragma once

#include <unordered_map>

#include "gemflash/ftl/page/host_map.hh"
#include "gemflash/ftl/parts/host_reads.hh"
#include "gemflash/ftl/parts/mapping.hh"

namespace gemflash
{

/**
 * The flash traffic of a map that is kept in flash, behind a cache.
 *
 * A read waits for its translation page. An update fetches the page too, but
 * nothing waits for that. Dirty pages that are evicted go to flash ahead of
 * the next host write, never on collection's account, so that the two cannot
 * feed each other for ever.
 */
class DemandMap : private HostMap::Observer
{
  public:
    DemandMap(const FtlContext &context, const Mapping &maps,
              OpBuilder &builder, HostReads &reads, FtlStats &counters);

    void start(EventQueue &events)
    {
        if (hostMap) {
            hostMap->start(events);
        }
    }
    /** The cache grows to fill it. Until this is called, it has it all. */
    void grantHostMemory(uint64_t bytes);
    bool quiet() const { return !hostMap || hostMap->quiet(); }

    /** Reads a mapped unit, once its entry is at hand. */
    void read(Unit unit, Slot slot, uint64_t token, Issuer issuer);
    /** The entry of one of the host's units has changed. */
    void update(Unit unit) { lookUp(unit, true, DriveItself); }
    /** The end of the units whose entries share a page with this one's. */
    Unit endOfPage(Unit unit) const { return cache.endOfPage(unit); }

    void pageArrived(const FlashOp &fetch);
    void programFailed(Unit page) { cache.writeAgain(page); }

    /**
     * Writes back the pages that come before the next host write, through
     * `program`, which is as HostWriter's. False if they have no room.
     */
    template <class Program> bool writeBack(Program program)
    {
        while (nextWriteBack()) {
            const size_t taken = program(outgoing.data(), outgoing.size());
            if (taken == 0) {
                return false;
            }
            wroteBack(taken);
        }
        return true;
    }
    /** That host write has gone, so the next one has new pages before it. */
    void hostWrote() { owing = false; }

    void visit(Archive &archive);

  private:
    struct WaitingRead
    {
        Unit unit;
        uint64_t token;
        Issuer issuer;
    };

    /** True if the entry is at hand; else its page is being fetched. */
    bool lookUp(Unit unit, bool modify, Issuer issuer);
    /** The same for a read, where single entries are cached. */
    bool lookUpEntry(Unit unit, Issuer issuer);
    /** False if the page was never written, so that there is none to fetch. */
    bool sendFetch(Unit page, uint64_t token, Issuer issuer, bool urgent);
    uint64_t &placeOf(Unit unit)
    {
        return entries[unit.value % entries.size()];
    }
    bool usesHost() const { return granted > ownBytes; }
    bool isAwaited(Unit page) const
    {
        return cache.isLoading(page) || (hostMap && hostMap->isCrossing(page));
    }
    void pageCrossed(Unit page, Time now) override;
    /** Lets the reads that wait for the page go on. */
    void resume(Unit page, Time now);
    /** Fills `outgoing`; false if too little is owed. */
    bool nextWriteBack();
    void wroteBack(size_t pages);

    const Geometry &geometry;
    const Mapping &mapping;
    OpBuilder &ops;
    HostReads &hostReads;
    FtlClient &client;
    FtlStats &stats;
    /** With host memory, this is what that holds. */
    MapCache cache;
    std::optional<HostMap> hostMap;
    uint64_t ownBytes;
    uint64_t wanted;
    uint64_t granted = 0;
    /**
     * With ftl.map_caching entries, those that reads have fetched: a direct-
     * mapped cache of units' numbers, plus one.
     */
    std::vector<uint64_t> entries;
    /** By translation page. */
    std::unordered_map<uint64_t, std::vector<WaitingRead>> waiting;
    /** While `owing`, so many pages come before the next host write. */
    uint64_t owed = 0;
    bool owing = false;
    std::vector<UnitWrite> outgoing;
};

} // namespace gemflash
