#pragma once

#include "gemflash/controller/buffer/read_cache.hh"
#include "gemflash/controller/buffer/write_buffer.hh"
#include "gemflash/controller/client.hh"
#include "gemflash/controller/read_streams.hh"
#include "gemflash/controller/zones/zone_buffer.hh"

namespace gemflash
{

/**
 * Serves the host's reads. Each unit comes from the write buffer if that has
 * it, else from the read cache, and else from flash.
 */
class ReadPath
{
  public:
    ReadPath(const ControllerSettings &settings, const Geometry &shape,
             uint64_t capacity, const WriteBuffer &writes, ReadCache &lines,
             BufferStats &counters);

    void start(Ftl &below, ControllerClient &above, bool verifying);
    void alsoLookIn(ZoneBuffer &more) { zones = &more; }
    void read(Request &request);

    // What the FTL reports, by who asked for the read.
    void arrived(Request &request, const FlashOp &read)
    {
        take(request, read, read.unit, read.count, Origin::Flash);
    }
    void cacheLoaded(const FlashOp &read);

    void visit(Archive &archive) { archive(streams); }

  private:
    void readUnit(Request &request, Unit unit);
    bool readFromCache(Request &request, Unit unit);
    ReadCache::Line *loadLine(Unit unit, Reader reader, Issuer issuer);
    void readAhead(const BlockCommand &read);
    void take(Request &request, const FlashOp &read, Unit unit, uint32_t units,
              Origin origin);
    void deliver(Request &request, const Piece &piece, const Tag *unitTags,
                 Origin origin);
    void endRead(Request &request);

    const Geometry &geometry;
    ZoneBuffer *zones = nullptr;
    ReadStreams streams;
    /** The cache holds only what was read ahead, on its way to the host. */
    bool aheadOnly;
    /** Cache, so that one operation serves both, unless their ways differ. */
    Reader aheadReader;
    const WriteBuffer &buffer;
    ReadCache &cache;
    BufferStats &stats;
    Ftl *ftl = nullptr;
    ControllerClient *client = nullptr;
    bool verify = false;
    /** False if nobody looks at a read's data, so deliver() can be skipped. */
    bool delivers = true;
};

} // namespace gemflash
