#include "gemflash/ftl/ftl_type.hh"

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/parts/capacity.hh"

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
    Registry<PacingPolicy>::make("ftl.pacing", settings.pacing,
                                 settings.texts());
    for (const uint32_t die : settings.failed_dies) {
        if (die >= setup.geometry.dies) {
            refuseSetting("failure.dies",
                          format("there is no die %u; they count from 0 to %u",
                                 die, setup.geometry.dies - 1));
        }
    }
    if (settings.copyback && setup.geometry.parityDies > 0) {
        refuseSetting("ftl.copyback",
                      "a page that stays in its die cannot be added to the "
                      "parity; turn this or ftl.parity off");
    }
    if (settings.copyback && setup.geometry.normal.wordLinePages > 1) {
        refuseSetting("ftl.copyback",
                      "a register holds one page, but a one-shot program "
                      "needs a word line; set this or nand.one_shot to false");
    }
}

} // namespace gemflash
