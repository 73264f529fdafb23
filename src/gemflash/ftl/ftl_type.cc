#include "gemflash/ftl/ftl_type.hh"

#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/cache/settings.hh"
#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/guarded_ftl.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/parts/footprint.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{

std::unique_ptr<FtlType>
FtlType::named(const FtlSettings &settings)
{
    constexpr const char *Key = "ftl.mapping";
    auto type =
        Registry<FtlType>::make(Key, settings.mapping, settings.texts());
    const Registration found =
        Registry<FtlType>::find(Key, settings.mapping, settings.texts());
    return found.extension.empty()
               ? std::move(type)
               : guardedType(std::move(type), found.title(Key));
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
    Registry<SeparationPolicy>::make("ftl.separation", settings.separation,
                                     settings.texts());
    Registry<EvictionPolicy>::make("buffer.eviction",
                                   CacheSettings(settings.texts()).eviction,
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
