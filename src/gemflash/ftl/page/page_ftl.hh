#pragma once

#include <optional>
#include <unordered_map>

#include "gemflash/ftl/collector.hh"
#include "gemflash/ftl/ftl.hh"
#include "gemflash/ftl/page/map_cache.hh"
#include "gemflash/ftl/parts/written_units.hh"
#include "gemflash/ftl/placement.hh"

namespace gemflash
{

/** Page mapping, with the whole map in DRAM or with a cache of it. */
class PageFtl final : public Ftl, private Process, private Collector::Observer
{
  public:
    /** Throws InputError for settings that cannot work. */
    static void check(const FtlSettings &settings, const Layout &layout);

    PageFtl(const FtlSettings &given, const Layout &shape, Backend &backend,
            FtlClient &above, const StartOptions &options);

    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;
    void start(EventQueue &events) override;
    void visitCheckpoint(Archive &archive) override;

    void prefetch(Unit unit, bool forWrite) const override;
    void expectWrites(uint64_t units) override;
    bool read(Unit unit, uint64_t token) override;
    Unit readRun(Unit unit, Unit end, uint64_t token) override;
    size_t write(const UnitWrite *units, size_t count) override;
    void trim(Unit unit) override;
    void dispatch() override;
    void finished(Transaction &transaction) override;

    bool readOnly() const override { return worn; }
    std::optional<uint64_t> goodGroups() const override
    {
        return space.groupsLeft();
    }
    void park() override;
    bool busy() const override;
    void hold(bool held) override;
    bool quiet() const override;
    std::string describe() const override;

  private:
    enum Event : uint8_t
    {
        VictimEnded,
        IdleCheck
    };

    struct WaitingRead
    {
        Unit unit;
        uint64_t token;
    };

    void handle(uint8_t kind, uint32_t argument) override;
    void unitMoved(Unit unit) override;
    void unitLost(Unit unit) override;
    void victimEnded() override;

    // In page_ftl_read.cc.
    void readSlot(Unit unit, Slot slot, uint64_t token);
    void sendGathered();
    void readEnded(FlashOp &read);

    // In page_ftl_write.cc.
    size_t program(const UnitWrite *units, size_t count, FlashOp::Owner owner);
    void writeEnded(FlashOp &write);
    void programEnded(const FlashOp &program);

    void setLost(Unit unit, bool isLost);
    void checkEndOfLife();
    void noteHostActivity();
    void checkIdleAt(Time when);

    // Demand mapping, in page_ftl_demand.cc.
    /** True if the entry is at hand; else its page is being fetched. */
    bool lookUp(Unit unit, bool modify);
    void mapPageArrived(const FlashOp &fetch);
    /** False while write-backs that the host must wait for have no room. */
    bool writeBackMap();

    const FtlSettings &settings;
    const Layout &layout;
    FtlClient &client;
    Space space;
    Flash flash;
    Placement placement;
    Collector collector;

    /** A host read that the next unit may still join. */
    FlashOp *gathered = nullptr;
    /** Units whose reads fail until they are written again. */
    IndexMap<uint64_t> lost;
    /** By the host, in this run. */
    WrittenUnits written;
    /** Their state outgrows the cache, and so is fetched ahead. */
    bool manyDies = layout.dies > 128;
    bool writesBlocked = false;
    bool worn = false;
    bool endDeferred = false;

    bool worksWhenIdle;
    Time idleCheckAt = Never;
    Time lastHostActivity = 0;

    std::optional<MapCache> mapCache;
    std::unordered_map<uint64_t, std::vector<WaitingRead>> waitingReads;
    /** Write-backs that come before the next host write. */
    std::optional<size_t> mapWritesOwed;
    std::vector<UnitWrite> mapWrites;
};

} // namespace gemflash
