#pragma once

#include <deque>
#include <map>
#include <set>

#include "gemflash/controller/buffer/buffer_stats.hh"
#include "gemflash/controller/piece.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/ftl/zone_store.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * Holds the zones' data on its way to flash. A zone cannot be padded before it
 * is finished, so its "tail" of less than a program unit waits here, safe from
 * a loss of power. Tails take none of buffer.size.
 */
class ZoneBuffer
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        /** All that the request waited for has happened, or has failed. */
        virtual void waitEnded(Request &request) = 0;
    };

    ZoneBuffer(const ControllerSettings &settings, const Geometry &shape,
               const ZoneLayout &zoning, ZoneStore &below, bool verifying,
               BufferStats &counters, Observer &owner);

    // Each of these ends with waitEnded(), which may come from within it.
    /** Takes data that lies at its zone's write pointer. */
    void write(Request &request);
    /** Pads the zone to its capacity, unless it holds nothing. */
    void finish(Request &request, uint32_t id);
    /** Waits until only the zone's tail is not in flash. */
    void drain(Request &request, uint32_t id);
    void drainAll(Request &request);

    /** Forgets a drained zone's data. */
    void clear(uint32_t id);

    /** Whether the unit's data is here, and not yet in flash. */
    bool holds(Unit unit) const;
    /** In verify mode, the tags of such a unit. Valid until the next call. */
    const Tag *tagsOf(Unit unit);

    // What the store reports.
    void stored(uint32_t id, const FlashOp &program);
    void failed(uint32_t id);
    /** Sends to flash all that it can. */
    void pump();

    /** `written` gives each zone's sectors. It follows a start or a load. */
    void takeUp(const std::function<uint64_t(uint32_t)> &written,
                const std::function<bool(uint32_t)> &hasFailed);
    /** An image needs none of this. Only while nothing is under way. */
    void visitCheckpoint(Archive &archive);

    // Both count since resetStats().
    /** The sectors written, less those sent to flash. */
    int64_t unsentSectors = 0;
    /** The units by which completed writes have outrun flash, but for tails.
     */
    uint64_t growth() const
    {
        return backlogAtLastWrite -
               std::min(backlogAtLastWrite, backlogAtReset);
    }
    void resetStats()
    {
        unsentSectors = 0;
        backlogAtReset = backlogAtLastWrite = std::min(backlog(), room);
    }

    bool writesWait() const { return !stalled.empty(); }

  private:
    struct Zone
    {
        /** In sectors. */
        uint64_t written = 0;
        // In units: those that have joined `queue`, and are in flash.
        uint32_t queued = 0;
        uint32_t stored = 0;
        bool failed = false;
    };

    /** A zone's units, up to some program unit's end, that may go to flash. */
    struct Run
    {
        uint32_t zone;
        uint32_t upTo;
        Issuer issuer;
    };

    uint64_t backlog() const { return queuedEver - freedEver; }
    bool send(uint32_t id, Issuer issuer);
    void awaitStored(Request &request, uint32_t id, uint32_t units);
    void endWaits(uint32_t id, const FlashOp *program);
    void release(Request &request);
    const Tag *copyOfTags(uint32_t id, uint32_t offset, uint32_t units);

    const Geometry &geometry;
    const ZoneLayout &layout;
    ZoneStore &store;
    BufferStats &stats;
    Observer &observer;
    const bool verify;
    /** Writes complete before they are in flash. */
    const bool buffered;
    /** In units, as is the zones' capacity. */
    const uint64_t room;
    const uint32_t capacity;

    std::vector<Zone> zones;
    std::deque<Run> queue;
    // The units that have ever joined the queue, left it, and left the buffer.
    uint64_t queuedEver = 0;
    uint64_t sentEver = 0;
    uint64_t freedEver = 0;
    uint64_t backlogAtReset = 0;
    uint64_t backlogAtLastWrite = 0;
    /** Writes that need room, each with `queuedEver` as it left that. */
    std::deque<std::pair<Request *, uint64_t>> stalled;
    /** By zone and the units of it that they need in flash. */
    std::multimap<std::pair<uint32_t, uint32_t>, Request *> waiters;
    /** The zones that have queued units not yet in flash. */
    std::set<uint32_t> busy;
    /** The zones that are being finished, and who asked. */
    std::map<uint32_t, Issuer> padding;
    /** In verify mode: by zone, the tags of its sectors not yet in flash. */
    std::map<uint32_t, std::deque<Tag>> tags;
    std::vector<Tag> copied;
};

} // namespace gemflash
