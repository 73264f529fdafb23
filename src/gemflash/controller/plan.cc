#include "gemflash/controller/plan.hh"

#include "gemflash/cache/settings.hh"
#include "gemflash/controller/ftl_controller.hh"
#include "gemflash/ftl/parts/write_order.hh"

namespace gemflash
{
namespace
{

class FtlControllerPlan final : public ControllerPlan
{
  public:
    FtlControllerPlan(const ControllerSettings &given, const FtlSetup &setup)
        : ControllerPlan(setup.geometry), settings(given),
          ftlSettings(setup.settings), type(FtlType::named(ftlSettings)),
          ftl(type->plan(setup))
    {
        checkSharedSettings(setup);
        WriteBuffer::check(settings, geometry, ftl.streams());
        if (const CacheSettings cache(settings.texts());
            !cache.hold_eviction.empty()) {
            Registry<EvictionPolicy>::make("buffer.hold_eviction",
                                           cache.hold_eviction, cache.texts());
        }
        ReadCache::check(settings, geometry);
        checkHardware(settings, geometry);

        cores = settings.firmware_cores;
        readStagingBytes = ReadStaging(settings, ftl.map.bytes).bytes();
        hostMemory = ftl.hostMemory;
        knownData = ftl.movesRealUnits ? KnownData::All : KnownData::Written;
        planTenants();
        planPlacement();
        spansDies = type->spansDies();
        hostUnits = ftl.hostUnits;
        mappedUnits = ftl.units;
        workingSlots = ftl.workingSlots;
        dramBytes = Fabric::mapBytes(ftl.map) + Fabric::dataBytes(settings) +
                    (settings.cacheBytes() - settings.read_cache);
        if (settings.dramLeft(ftl.map.bytes) > 0) {
            dramBytes = settings.dram_size;
        }
        imageSettings = {{"ftl.mapping", ftlSettings.mapping}};
        if (geometry.isStriped()) {
            std::string order = ftlSettings.allocation_order;
            imageSettings.emplace_back("ftl.allocation_order",
                                       order.erase(order.find('P'), 1) + 'P');
        }
        zones = ftl.zones;
        if (zones.count > 0) {
            for (const auto &[key, sectors] :
                 {std::pair("zns.zone_size", zones.size),
                  {"zns.zone_capacity", zones.capacity},
                  {"zns.conventional", zones.first.value}}) {
                imageSettings.emplace_back(key,
                                           sizeText(sectors * SectorBytes));
            }
        }
        checkpointSettings = {
            {"buffer.size", sizeText(settings.buffer_size)},
            {"buffer.policy", settings.buffer_policy},
            {"buffer.read_cache", sizeText(settings.read_cache)},
            {"ftl.map_cache", ftl.mapCache}};
        unusedSettings = ftl.unusedSettings;
    }

    std::unique_ptr<Controller>
    build(const ControllerWiring &wiring) const override
    {
        return std::make_unique<FtlController>(
            FtlController::Design{settings, geometry, ftlSettings, *type, ftl},
            wiring);
    }

    uint64_t memoryBytes(uint64_t writes,
                         uint64_t distinctUnits) const override
    {
        return type->memoryBytes(geometry, ftl, writes, distinctUnits);
    }

  private:
    void planPlacement()
    {
        placement = ftl.placement;
        if (ftlSettings.fdp_handles > 0 &&
            (placement.handles == 0 || ftl.zones.count > 0)) {
            refuseSetting("fdp.handles",
                          "ftl.mapping " + ftlSettings.mapping +
                              " places no data; use page, or 0");
        }
    }

    void planTenants()
    {
        if (ftlSettings.tenant_dies.empty()) {
            return;
        }
        if (ftl.sets.size() != ftlSettings.tenant_dies.size()) {
            refuseSetting("tenants.dies", "ftl.mapping " +
                                              ftlSettings.mapping +
                                              " sets no dies apart; use page");
        }
        for (const DieSet &set : ftl.sets) {
            tenantEnds.push_back({std::min(set.endUnit.value, ftl.hostUnits) *
                                  geometry.unitSectors});
        }
    }

    const ControllerSettings &settings;
    const FtlSettings &ftlSettings;
    std::unique_ptr<FtlType> type;
    FtlPlan ftl;
};

} // namespace

void
checkHardware(const ControllerSettings &settings, const Geometry &geometry)
{
    // These check their settings as they are made.
    const Dram dram(settings);
    const BitErrors errors(settings);
    const Code code(settings, geometry.unitBytes);
    Registry<RetryPolicy>::make("retry.policy", settings.retry_policy,
                                settings.texts());
}

std::unique_ptr<ControllerPlan>
ControllerPlan::of(const ControllerSettings &settings, const FtlSettings &ftl,
                   const ChannelSettings &channel, const DieSettings &die)
{
    WriteOrder::check(ftl.allocation_order);
    if (settings.read_by_sector && settings.ecc_type != "none") {
        refuseSetting("buffer.read_by_sector",
                      "a code is decoded in whole mapping units; turn this "
                      "off, or set ecc.type to none");
    }
    const StripeLayout striping = FtlType::named(ftl)->striping(ftl);
    const Geometry geometry({ftl.channels, ftl.mapping_unit, ftl.slc_blocks,
                             settings.writesBack(), striping,
                             ftl.allocation_order},
                            channel, die);
    return std::make_unique<FtlControllerPlan>(
        settings, FtlSetup{ftl, geometry, die, channel});
}

} // namespace gemflash
