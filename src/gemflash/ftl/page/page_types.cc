// Plans and registers the two page-mapped FTLs: "page" and "demand".

#include "gemflash/ftl/page/page_ftl.hh"
#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash
{
namespace
{

/** The whole map is in DRAM. */
class PageType : public FtlType
{
  public:
    FtlPlan plan(const FtlSetup &setup) const override
    {
        return planForCollection(setup, 0);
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
        FtlPlan plan =
            planForCollection(setup, unitBytes / MapCost().entryBytes);
        if (cacheBytes < unitBytes) {
            refuseSetting("ftl.map_cache",
                          "the cache must hold a translation page; use at "
                          "least " +
                              sizeText(unitBytes));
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
