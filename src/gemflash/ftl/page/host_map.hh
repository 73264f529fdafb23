#pragma once

#include "gemflash/core/event_queue.hh"
#include "gemflash/ftl/page/map_cache.hh"

namespace gemflash
{

/**
 * The link's part in a map that is cached in the host's memory. The controller
 * keeps ftl.map_cache of it, and any other page must cross the link.
 */
class HostMap : private Process
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        virtual void pageCrossed(Unit page, Time now) = 0;
    };

    HostMap(const FtlContext &context, FtlStats &counters, Observer &owner)
        : link(*context.hostMemory), pageBytes(context.geometry.unitBytes),
          firstPage{context.plan.hostUnits}, stats(counters), observer(owner),
          own(context)
    {}

    void start(EventQueue &events) { join(events); }

    /** If the page is not `inHost`, it is on its way from flash. */
    void use(Unit page, bool modify, bool inHost)
    {
        if (own.use(page, modify) == MapCache::Lookup::Miss) {
            const Time arrival = inHost ? fetch() : now();
            if (arrival == now()) {
                own.arrived(page);
            } else {
                ++crossing;
                schedule(arrival, 0, page - firstPage);
            }
        }
        for (; !own.toWrite().empty(); own.written()) {
            store();
        }
    }
    bool isCrossing(Unit page) const { return own.isLoading(page); }
    bool quiet() const { return crossing == 0; }

    // A page passes through the controller between the host and flash.
    void store()
    {
        ++stats.mapLinkWrites;
        link.store(now(), pageBytes);
    }
    Time fetch()
    {
        ++stats.mapLinkReads;
        return link.fetch(now(), pageBytes);
    }

    void visit(Archive &archive) { archive(own); }

  private:
    void handle(uint8_t, uint32_t index) override
    {
        --crossing;
        own.arrived(firstPage + index);
        observer.pageCrossed(firstPage + index, now());
    }

    HostMemory &link;
    uint32_t pageBytes;
    Unit firstPage;
    FtlStats &stats;
    Observer &observer;
    /** The pages that the controller has. */
    MapCache own;
    uint32_t crossing = 0;
};

} // namespace gemflash
