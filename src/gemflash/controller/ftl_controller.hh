#pragma once

#include <optional>

#include "gemflash/controller/hardware/flash_stages.hh"
#include "gemflash/controller/hardware/host_stages.hh"
#include "gemflash/controller/plan.hh"
#include "gemflash/controller/read_path.hh"
#include "gemflash/controller/sector_reads.hh"
#include "gemflash/controller/write_gate.hh"
#include "gemflash/controller/zones/zone_server.hh"

namespace gemflash
{

/**
 * The controller that runs an FTL behind a write buffer and a read cache, and
 * charges their work to a model of its hardware. This class joins those parts,
 * and passes each request and each report to the right one.
 */
class FtlController final : public Controller,
                            private FtlClient,
                            private WriteBuffer::Observer,
                            private ZoneServer::Observer,
                            private HostStages::Server
{
  public:
    /** What its plan has settled. All of it outlives the controller. */
    struct Design
    {
        const ControllerSettings &settings;
        const Geometry &geometry;
        const FtlSettings &ftlSettings;
        const FtlType &ftlType;
        const FtlPlan &ftlPlan;
    };

    FtlController(const Design &design, const ControllerWiring &wiring);

    void precondition(const StartOptions &options) override;
    void visitImage(Archive &archive) override;
    void start(EventQueue &events) override;

    void age(AgeingLoad &load) override { ftl->age(load); }
    void submit(Request &request) override;
    bool volatileCache() const override { return buffer.volatileCache(); }
    DriveHealth health() const override { return ftl->health(); }

    uint64_t freeGroups() const override { return ftl->freeGroups(); }
    uint32_t dieOf(Sector sector) const override;
    bool writesWait() const override
    {
        return buffer.writesWait() || (gate && gate->anyWaits()) ||
               (zoned && zoned->buffer.writesWait());
    }
    void grantHostMemory(uint64_t bytes) override
    {
        ftl->grantHostMemory(bytes);
    }
    const ZoneTable *zones() const override
    {
        return zoned ? &zoned->table : nullptr;
    }
    uint64_t unitsLeftFor(uint16_t placement) const override;
    void renewUnitOf(uint16_t placement) override
    {
        ftl->renewUnitOf(placement);
    }
    void windDown() override;
    void holdOnceStored() override;
    std::optional<uint64_t> measuredBytes() const override { return bytesDue; }
    bool woundDown() const override { return !hardware.served.empty(); }
    bool busy() const override { return ftl->busy(); }
    bool holdsDirtyData() const override { return !buffer.empty(); }
    std::string describe() const override;
    void refuseWrongRead(const Request &request, uint32_t offset) override;

    void hold(bool held) override;
    bool quiet() const override { return ftl->quiet(); }
    void visitCheckpoint(Archive &archive) override;

    void readStats(Readings &into) const override;
    void resetStats() override;
    void setLog(Log *to) override { ftl->worker().log = to; }

  private:
    void serve(Request &request) override;
    void trim(Request &request);

    // From the FTL.
    void unitsRead(const FlashOp &read) override;
    bool isCurrent(uint32_t token) const override
    {
        return buffer.isCurrent(token);
    }
    void unitWritten(uint32_t token, const FlashOp &program) override
    {
        buffer.written(token, program);
        if (holdsOnceStored && buffer.empty()) {
            ftl->hold(true);
        }
    }
    void writesChanged() override { buffer.pump(); }
    uint32_t requestsInDrive() const override { return requests.inUse(); }

    // From the write buffer.
    void unitChanged(Unit unit) override;
    void unitStored(Unit unit, const std::vector<Tag> &tags) override;
    void requestDone(Request &request) override { client->done(request); }

    // From the zones.
    void zonesFlushed(Request &request) override { buffer.flush(request); }
    void unitsDropped(Unit first, Unit end) override
    {
        cache.invalidate(first, end);
    }

    const Geometry &geometry;
    const FtlPlan &plan;
    Hardware hardware;
    /** Absent while the hardware takes no time, so that they cost none. */
    std::optional<HostStages> hostStages;
    std::optional<FlashStages> flashStages;
    std::optional<SectorReads> sectorReads;
    /** The host stages if there are any, and else the drive. */
    ControllerClient *client;
    bool verify;
    BufferStats stats;
    WriteBuffer buffer;
    ReadCache cache;
    ReadPath reads;
    std::unique_ptr<Ftl> ftl;
    /** Absent unless the FTL paces writes. */
    std::optional<WriteGate> gate;
    std::optional<ZoneServer> zoned;

    bool holdsOnceStored = false;
    // The buffer's units when the statistics were reset, as after a warm-up.
    size_t heldAtReset = 0;
    size_t unsentAtReset = 0;
    std::optional<uint64_t> bytesDue;
};

} // namespace gemflash
