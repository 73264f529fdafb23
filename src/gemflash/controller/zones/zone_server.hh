#pragma once

#include "gemflash/controller/hardware/servers.hh"
#include "gemflash/controller/zones/zone_buffer.hh"
#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/core/event_queue.hh"
#include "gemflash/ftl/ftl.hh"

namespace gemflash
{

/** Serves all that changes a zone: its writes, and its management. */
class ZoneServer : private Process,
                   private ZoneStore::Client,
                   private ZoneBuffer::Observer
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        virtual void requestDone(Request &request) = 0;
        /** A flush has been through the zones. */
        virtual void zonesFlushed(Request &request) = 0;
        virtual void unitsDropped(Unit first, Unit end) = 0;
    };

    ZoneServer(const ControllerSettings &given, const Geometry &shape,
               const ZoneLayout &zoning, Ftl &below, bool verifying,
               BufferStats &bufferStats, Observer &owner);

    /** Follows the FTL's start. */
    void start(EventQueue &events);
    /** False if the request is a good read, or is for conventional addresses.
     */
    bool serve(Request &request);

    void visitCheckpoint(Archive &archive);
    void readStats(Readings &into) const { stats.read(into, "zones."); }
    void resetStats();

    ZoneTable table;
    ZoneBuffer buffer;

  private:
    struct Stats : StatGroup
    {
        Counter appends{this, "appends", "Writes that were appends"};
        Counter resets{this, "resets", "Zones reset"};
        Counter finishes{this, "finishes", "Zones finished"};
        Counter opens{this, "opens", "Zones opened by a command"};
        Counter closes{this, "closes", "Zones closed by a command"};
    };

    void deriveStats();
    void takeUp();
    Outcome checkRead(const BlockCommand &command) const;
    Outcome write(Request &request, uint32_t id);
    Outcome manage(Request &request, uint32_t id);
    void emptyZone(Request &reset);
    void stepEnded(Request &reset, Stage stage);
    void end(Request &request);

    void handle(uint8_t kind, uint32_t zone) override;
    void waitEnded(Request &request) override;
    void zoneStored(uint32_t zone, const FlashOp &program) override
    {
        buffer.stored(zone, program);
    }
    void zoneErased(uint32_t zone) override;
    void zoneFailed(uint32_t zone) override;

    const ControllerSettings &settings;
    const Geometry &geometry;
    const ZoneLayout &layout;
    ZoneStore &store;
    Observer &observer;
    Stats stats;
    /** By Outcome. */
    std::deque<Counter> refusals;
    /** The firmware's part of a reset. */
    Servers resetter;
    /** By zone: the reset under way, and what the zone held before it. */
    std::map<uint32_t, std::pair<Request *, uint64_t>> resetting;
};

} // namespace gemflash
