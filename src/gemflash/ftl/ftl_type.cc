#include "gemflash/ftl/ftl_type.hh"

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/parts/capacity.hh"
#include "gemflash/ftl/parts/write_order.hh"

namespace gemflash
{

std::unique_ptr<FtlType>
FtlType::named(const FtlSettings &settings)
{
    return Registry<FtlType>::make("ftl.mapping", settings.mapping,
                                   settings.texts());
}

uint64_t
FtlType::memoryBytes(const Geometry &geometry, const FtlPlan &, uint64_t,
                     uint64_t) const
{
    return blockTableBytes(geometry, 0);
}

void
checkSharedSettings(const FtlSetup &setup)
{
    const FtlSettings &settings = setup.settings;
    Registry<VictimPolicy>::make("ftl.gc", settings.gc, settings.texts());
    Registry<AllocationPolicy>::make("ftl.allocation", settings.allocation,
                                     settings.texts());
    WriteOrder::check(settings.allocation_order);
    if (settings.copyback && setup.geometry.normal.wordLinePages > 1) {
        refuseSetting("ftl.copyback",
                      "a register holds one page, but a one-shot program "
                      "needs a word line; set this or nand.one_shot to false");
    }
}

} // namespace gemflash
