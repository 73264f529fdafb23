// Plans and registers the two page-mapped FTLs: "page" and "demand".

#include "gemflash/ftl/page/page_ftl.hh"
#include "gemflash/ftl/parts/capacity.hh"
#include "gemflash/ftl/parts/footprint.hh"

namespace gemflash
{
namespace
{

FtlPlan
planWithMap(const FtlSetup &setup, uint32_t entriesPerMapUnit)
{
    FtlPlan plan = planForCollection(setup, entriesPerMapUnit);
    if (setup.geometry.isStriped() && setup.geometry.domains == 1) {
        // One stripe of all the dies leaves the policy nothing to choose.
        plan.unusedSettings.emplace_back("ftl.allocation");
    }
    return plan;
}

void
planHostMemory(const FtlSetup &setup, FtlPlan &plan)
{
    // NVMe counts it in pages of 4 KiB.
    constexpr uint64_t HostPage = 4096;
    const FtlSettings &settings = setup.settings;
    plan.hostMemory = settings.host_memory;
    if (plan.hostMemory == 0) {
        return;
    }
    if (plan.hostMemory <= settings.map_cache ||
        plan.hostMemory % HostPage != 0) {
        refuseSetting("ftl.host_memory",
                      "use a multiple of 4KiB that is more than the " +
                          sizeText(settings.map_cache) +
                          " of ftl.map_cache, or 0");
    }
    if (settings.map_caching != "pages") {
        refuseSetting("ftl.map_caching",
                      "ftl.host_memory holds whole translation pages; use "
                      "pages");
    }
}

/** The whole map is in DRAM. */
class PageType : public FtlType
{
  public:
    bool spansDies() const override { return true; }

    FtlPlan plan(const FtlSetup &setup) const override
    {
        return planWithMap(setup, 0);
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return std::make_unique<PageFtl>(context, /*onDemand=*/false);
    }

    uint64_t memoryBytes(const Geometry &geometry, const FtlPlan &plan,
                         uint64_t writes,
                         uint64_t distinctUnits) const override
    {
        // The map and the set of written units start as hash tables.
        constexpr uint64_t HashEntry = 48;
        const uint64_t map = PackedArray::bytesFor(plan.units, geometry.slots);
        const uint64_t labels = PackedArray::bytesFor(writes, plan.units);
        const uint64_t backlog = 4 * std::min<uint64_t>(writes, 1 << 22);
        return blockTableBytes(geometry, distinctUnits) + backlog + labels +
               grownBytes(HashEntry, distinctUnits, map) +
               grownBytes(HashEntry, distinctUnits, plan.units / 8);
    }
};

/** The map is in flash, behind a cache in DRAM. */
class DemandType : public PageType
{
  public:
    FtlPlan plan(const FtlSetup &setup) const override
    {
        const uint32_t unitBytes = setup.geometry.unitBytes;
        const uint64_t cacheBytes = setup.settings.map_cache;
        FtlPlan plan = planWithMap(setup, unitBytes / MapCost().entryBytes);
        if (cacheBytes < unitBytes) {
            refuseSetting("ftl.map_cache",
                          "the cache must hold a translation page; use at "
                          "least " +
                              sizeText(unitBytes));
        }
        planHostMemory(setup, plan);
        if (plan.sets.size() > 1) {
            refuseSetting("tenants.dies",
                          "a map in flash is no tenant's own; use ftl.mapping "
                          "page");
        }
        plan.map.bytes = std::min(plan.map.bytes, cacheBytes);
        plan.mapCache = sizeText(cacheBytes);
        return plan;
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return std::make_unique<PageFtl>(context, /*onDemand=*/true);
    }
};

const bool PageAdded = Registry<FtlType>::add<PageType>("page");
const bool DemandAdded = Registry<FtlType>::add<DemandType>("demand");

} // namespace
} // namespace gemflash
