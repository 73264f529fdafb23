#pragma once

#include <optional>

#include "gemflash/core/event_queue.hh"
#include "gemflash/ftl/page/demand_map.hh"
#include "gemflash/ftl/page/host_writer.hh"
#include "gemflash/ftl/page/write_stalls.hh"
#include "gemflash/ftl/parts/basic_ftl.hh"
#include "gemflash/ftl/parts/collector.hh"
#include "gemflash/ftl/parts/idle_watch.hh"
#include "gemflash/ftl/parts/parity.hh"

namespace gemflash
{

/**
 * Page mapping: any unit may lie in any slot. This class joins the parts, and
 * passes each request, and the end of each operation, to the right one.
 */
class PageFtl final : public BasicFtl,
                      private Process,
                      private Collector::Observer,
                      private Pacer::Host
{
  public:
    /** With `onDemand`, the map is kept in flash behind a cache. */
    PageFtl(const FtlContext &context, bool onDemand);

    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;
    void start(EventQueue &events) override;
    void age(AgeingLoad &load) override;
    void visitCheckpoint(Archive &archive) override;
    void adoptVersion1(const std::vector<uint32_t> &searched,
                       const std::vector<uint32_t> &reclaiming) override
    {
        collector.adoptVersion1(searched, reclaiming);
    }

    bool read(Unit unit, uint64_t token, Issuer issuer) override;
    Unit readRun(Unit unit, Unit end, uint64_t token, Issuer issuer) override;
    Slot slotOf(Unit unit) const override
    {
        return tables.mapping.slotOf(unit);
    }
    uint32_t streamOf(Unit unit, Issuer issuer) override
    {
        return tables.streamOf(unit, issuer);
    }
    size_t write(const UnitWrite *units, size_t count) override;
    bool pacesWrites() const override { return tables.pacer.enabled(); }
    Time admit(uint32_t set, uint64_t units, double backlog) override;
    void grantHostMemory(uint64_t bytes) override
    {
        demandMap->grantHostMemory(bytes);
    }
    uint64_t slotsLeftFor(uint16_t placement) const override;
    void renewUnitOf(uint16_t placement) override;
    void trim(Unit unit) override;
    void trimRange(Unit first, Unit end) override;
    void finished(Transaction &transaction) override;

    DriveHealth health() const override;
    void park() override;
    bool busy() const override;

    void hold(bool held) override;
    bool quiet() const override;
    std::string describe() const override;

  private:
    enum Event : uint8_t
    {
        /** There may be room for writes, or the drive has turned read-only. */
        RoomChanged,
        IdleCheck
    };

    void handle(uint8_t kind, uint32_t argument) override;
    StartingState::UnitAt startingUnits() const;
    void offerStartingTags() const override;
    const DieSet &diesFor(uint16_t placement) const;
    void markAged();
    void takeUpTables();
    void unitMoved(Unit unit) override;
    void unitLost(Unit unit) override { hostReads.setLost(unit, true); }
    void victimEnded() override { noteRoomChanged(); }
    uint32_t requests() const override { return client.requestsInDrive(); }
    Time idleFor() const override { return idle.idleFor(now()); }

    size_t program(const UnitWrite *units, size_t count, FlashOp::Owner owner);
    FlashOp *throughParity(FlashOp &read);
    void readEnded(FlashOp &read);
    void writeEnded(FlashOp &write);
    void programEnded(const FlashOp &program);
    void noteRoomChanged();
    void noteHostActivity();
    void checkEndOfLife();

    PageTables tables;
    HostWriter writer;
    Collector collector;
    IdleWatch idle;
    std::optional<DemandMap> demandMap;
    std::optional<Parity> parity;
    /** The fewest good groups with which the drive stays writable. */
    uint64_t groupsNeeded;
    WriteStalls stalls;
    /** Victims came with the tables, and no write has yet taken them up. */
    bool victimsWait = false;
    /** A RoomChanged event is on its way. */
    bool roomChanging = false;
};

} // namespace gemflash
