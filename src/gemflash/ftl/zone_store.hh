#pragma once

#include "gemflash/media/flash_op.hh"

namespace gemflash
{

/** How a drive's addresses divide into zones. Lengths are in sectors. */
struct ZoneLayout
{
    uint32_t zoneOf(Sector sector) const { return (sector - first) / size; }
    uint64_t offsetOf(Sector sector) const { return (sector - first) % size; }
    Sector startOf(uint32_t zone) const { return first + zone * size; }
    bool covers(Sector sector) const { return count > 0 && !(sector < first); }
    /** It lies between a zone's capacity and its end, and never holds data. */
    bool isGap(Sector sector) const
    {
        return covers(sector) && offsetOf(sector) >= capacity;
    }

    /** 0 on a drive that is not zoned. */
    uint32_t count = 0;
    /** The addresses before this are conventional. */
    Sector first;
    uint64_t size = 1;
    uint64_t capacity = 0;
    /** 0 sets no limit. */
    uint32_t maxOpen = 0;
    uint32_t maxActive = 0;
};

/** The flash behind the zones. Lengths are in mapping units. */
class ZoneStore
{
  public:
    /** These may come from within release(). */
    class Client
    {
      public:
        virtual ~Client() = default;
        /** stored() has grown, with that program. */
        virtual void zoneStored(uint32_t zone, const FlashOp &program) = 0;
        /** What release() began has ended. Other zones may have room now. */
        virtual void zoneErased(uint32_t zone) = 0;
        /** It takes no more programs, for good. */
        virtual void zoneFailed(uint32_t zone) = 0;
    };

    virtual ~ZoneStore() = default;
    virtual void reportTo(Client &client) = 0;

    /** From the zone's start, what has gone to flash, and has arrived. */
    virtual uint32_t sent(uint32_t zone) const = 0;
    virtual uint32_t stored(uint32_t zone) const = 0;
    /**
     * Programs the zone's next `slots`, which lie in one row: `units` of data,
     * and then padding. False if it must first wait for an erase.
     */
    virtual bool program(uint32_t zone, uint32_t slots, uint32_t units,
                         const Tag *tags, Issuer issuer) = 0;
    /** Empties a zone in which no program runs, and erases its blocks. */
    virtual void release(uint32_t zone) = 0;
};

} // namespace gemflash
