// Plans and registers the FTL "zoned".

#include <cmath>
#include <numeric>

#include "gemflash/ftl/parts/capacity.hh"
#include "gemflash/ftl/parts/footprint.hh"
#include "gemflash/ftl/parts/separator.hh"
#include "gemflash/ftl/zoned/split_ftl.hh"

namespace gemflash
{

namespace
{

/** All but where the zones start, and how many they are. */
ZoneLayout
zoneShapeOf(const FtlSetup &setup)
{
    const FtlSettings &settings = setup.settings;
    const Geometry &geometry = setup.geometry;
    const uint64_t row = uint64_t(geometry.normal.row) * geometry.unitBytes;
    const uint64_t capacity =
        settings.zone_capacity > 0
            ? settings.zone_capacity
            : uint64_t(geometry.normal.slots) * geometry.unitBytes;
    if (const uint64_t step = std::lcm(row, HostBlock); capacity % step) {
        refuseSetting("zns.zone_capacity",
                      "a zone holds whole word lines of a die, in all its "
                      "planes; use a multiple of " +
                          sizeText(step));
    }
    uint64_t least = HostBlock;
    while (least < capacity) {
        least *= 2;
    }
    const uint64_t size = settings.zone_size > 0 ? settings.zone_size : least;
    if (size < least || (size & (size - 1)) != 0) {
        refuseSetting("zns.zone_size",
                      "use a power of two that covers the zone's capacity, "
                      "such as " +
                          sizeText(least));
    }
    if (size % geometry.unitBytes != 0) {
        refuseSetting("ftl.mapping_unit",
                      "a zone's size is a power of two, so this must be one");
    }
    if (settings.max_active > 0 && settings.max_open > settings.max_active) {
        refuseSetting("zns.max_open",
                      format("every open zone is active; use at most the %u "
                             "of zns.max_active",
                             settings.max_active));
    }
    if (settings.conventional % size != 0) {
        refuseSetting("zns.conventional",
                      "use a multiple of the zone size, " + sizeText(size));
    }
    return {0,
            {settings.conventional / SectorBytes},
            size / SectorBytes,
            capacity / SectorBytes,
            settings.max_open > 0 ? settings.max_open : settings.max_active,
            settings.max_active};
}

/** It gets its share of ftl.over_provisioning, and room to collect. */
std::shared_ptr<const FtlPart>
conventionalPartOf(const FtlSetup &setup)
{
    auto part =
        std::make_shared<FtlPart>(FtlPart{setup.settings, setup.geometry});
    FtlSettings &settings = part->settings;
    Geometry &geometry = part->geometry;
    settings.mapping = "page";
    settings.tenant_dies.clear();
    FtlPlan streams;
    Separator::planStreams(settings, streams);
    const auto units = double(settings.conventional) / geometry.unitBytes;
    const double groups =
        std::ceil(units * (1 + settings.over_provisioning) /
                  gainlessUnits(geometry) / geometry.domains) +
        reserveOf(setup) + streams.hostStreams + streams.movingStreams + 1 +
        geometry.slcGroups;
    if (groups >= geometry.groupsPerDomain) {
        refuseSetting(
            "zns.conventional",
            "it would leave no block for the zones; lower it, or use "
            "more blocks");
    }
    geometry.groupsPerDomain = Divisor(uint32_t(groups));
    geometry.slots = uint64_t(geometry.groups()) * geometry.normal.slots;
    // A plan takes its capacity from all the flash, through this.
    settings.over_provisioning =
        double(geometry.physicalBytes()) / geometry.unitBytes / (units + 0.5) -
        1;
    part->type = FtlType::named(settings);
    part->plan =
        part->type->plan({settings, geometry, setup.die, setup.channel});
    return part;
}

std::vector<std::string>
unusedBeside(const FtlPart *conventional)
{
    std::vector<std::string> keys{
        "ftl.stripe_dies", "ftl.parity", "ftl.map_cache", "ftl.map_caching",
        "ftl.host_memory", "ftl.waf",    "ftl.waf_model"};
    if (!conventional) {
        keys.insert(keys.end(),
                    {"ftl.allocation", "ftl.gc", "ftl.gc_free_blocks",
                     "ftl.gc_preemptible", "ftl.gc_idle_blocks",
                     "ftl.gc_threshold", "ftl.idle_delay", "ftl.copyback",
                     "ftl.wear_spread", "ftl.slc_blocks", "ftl.steady_passes",
                     "ftl.pacing", "ftl.credit.period", "ftl.separation",
                     "reclaim.retries", "reclaim.reads", "buffer.hold",
                     "buffer.timeout", "tenants.buffer"});
    }
    return keys;
}

class ZonedType : public FtlType
{
  public:
    StripeLayout striping(const FtlSettings &settings) const override
    {
        return {settings.zone_dies, 0, "zns.zone_dies"};
    }

    FtlPlan plan(const FtlSetup &setup) const override
    {
        const Geometry &geometry = setup.geometry;
        FtlPlan plan;
        const ZoneLayout shape = zoneShapeOf(setup);
        uint32_t groups = geometry.groupsPerDomain;
        if (setup.settings.conventional > 0) {
            const auto part = conventionalPartOf(setup);
            plan = part->plan;
            plan.conventional = part;
            groups -= part->geometry.groupsPerDomain;
        } else {
            groups -= std::min(groups, geometry.slcGroups);
        }
        const uint64_t capacity = shape.capacity / geometry.unitSectors;
        // The nudge keeps 1280 / 1.28 from rounding down to 999.
        const uint32_t each =
            uint32_t(groups / (1 + setup.settings.over_provisioning) + 1e-9) /
            divideUp(capacity, geometry.normal.slots);
        if (each == 0) {
            refuseSetting("geometry.blocks",
                          "the drive would have no room for a zone; use more "
                          "blocks, or less zns.zone_capacity");
        }
        plan.zones = shape;
        plan.zones.count = each * geometry.domains;
        plan.hostUnits =
            plan.zones.startOf(plan.zones.count).value / geometry.unitSectors;
        plan.units += plan.zones.count * capacity;
        plan.workingSlots +=
            uint64_t(groups) * geometry.domains * geometry.normal.slots;
        plan.map.bytes += uint64_t(plan.zones.count) * plan.map.entryBytes;
        if (!plan.conventional) {
            plan.map.unitsPerEntry = shape.size / geometry.unitSectors;
        }
        plan.unusedSettings = unusedBeside(plan.conventional.get());
        if (setup.settings.wear_leveling == "static" && !plan.conventional) {
            plan.unusedSettings.emplace_back("ftl.wear_leveling");
        }
        return plan;
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        if (context.plan.conventional) {
            return std::make_unique<SplitFtl>(context);
        }
        return std::make_unique<ZonedFtl>(context);
    }

    uint64_t memoryBytes(const Geometry &geometry, const FtlPlan &plan,
                         uint64_t writes,
                         uint64_t distinctUnits) const override
    {
        // A zone has a record in the FTL, the buffer, the table and the host.
        constexpr uint64_t ZoneBytes = 256;
        const FtlPart *part = plan.conventional.get();
        return blockTableBytes(geometry, geometry.slots) +
               plan.zones.count * ZoneBytes +
               (part ? part->type->memoryBytes(
                           part->geometry, part->plan,
                           std::min(writes, part->geometry.slots),
                           std::min(distinctUnits, part->plan.units))
                     : 0);
    }
};

const bool Added = Registry<FtlType>::add<ZonedType>("zoned");

} // namespace

} // namespace gemflash
