#include "gemflash/drive/facts.hh"

#include <numeric>

#include "gemflash/controller/hardware/endurance.hh"
#include "gemflash/nand/page_times.hh"

namespace gemflash
{

Readings
driveFacts(const ControllerPlan &plan, const DriveSettings &settings,
           const Link &link, const std::string &prefix)
{
    const auto &[host, controller, channel, die] = settings;
    const Geometry &geometry = plan.geometry;
    Readings facts;
    const auto whole = [&](const char *name, uint64_t value) {
        facts.push_back({prefix + name, StatUnit::Count, "", double(value)});
    };
    const auto real = [&](const char *name, double value) {
        facts.push_back({prefix + name, StatUnit::Ratio, "", value});
    };
    const auto mean = [](const std::vector<Time> &all) {
        return std::accumulate(all.begin(), all.end(), 0.0) /
               double(all.size());
    };
    const uint64_t unit = geometry.unitBytes;
    whole("capacity_bytes", plan.hostUnits * unit);
    whole("mapped_bytes", plan.mappedUnits * unit);
    whole("working_bytes", plan.workingSlots * unit);
    whole("physical_bytes", geometry.physicalBytes());
    whole("unit_bytes", unit);
    whole("page_bytes", geometry.pageBytes);
    whole("program_unit_bytes", geometry.programUnit * unit);
    whole("group_bytes", geometry.normal.slots * unit);
    whole("word_line_pages", geometry.normal.wordLinePages);
    whole("bits_per_cell", die.bitsPerCell());
    whole("channels", geometry.channels);
    whole("dies", geometry.dies);
    whole("stripe_dies", geometry.stripeDies);
    whole("spans_dies", plan.spansDies);
    whole("history_interval_ps", host.history_interval);
    whole("parity", geometry.parityDies);
    whole("planes", geometry.planes);
    whole("planes_per_command", channel.multi_plane ? geometry.planes : 1);
    whole("planes_reading",
          channel.multi_plane || die.independent_planes ? geometry.planes : 1);
    whole("blocks", geometry.blocksPerPlane);
    whole("pages", geometry.pagesPerBlock);
    const PageTimes times(die);
    real("t_read_ps", mean(times.reads));
    real("t_prog_ps", mean(times.programs));
    real("t_erase_ps", double(die.t_erase + die.longestErase()) / 2);
    real("channel_bytes_per_s", double(channel.rate));
    real("link_bytes_per_s", link.ceiling());
    real("vcc", die.vcc);
    real("i_read", die.i_read);
    real("i_prog", die.i_prog);
    real("i_erase", die.i_erase);
    real("i_bus", die.i_bus);
    real("i_idle", die.i_idle);
    real("block_overhead", die.block_overhead);
    real("page_overhead", die.page_overhead);
    whole("independent_planes", die.independent_planes);
    whole("link_slots", link.slots() == NoIndex ? 0 : link.slots());
    whole("link_half_duplex", link.halfDuplex());
    whole("cores", plan.cores);
    whole("read_staging_bytes", plan.readStagingBytes);
    whole("dma_engines", controller.dma_engines);
    whole("dram_bytes", plan.dramBytes);
    whole("rated_cycles", ratedCycles(controller, die, geometry.unitBytes));
    real("wear_ratio", controller.rating_wear_ratio);
    real("writes_per_day", controller.rating_writes_per_day);
    if (const ZoneLayout &zones = plan.zones; zones.count > 0) {
        whole("zones", zones.count);
        whole("zone_bytes", zones.size * SectorBytes);
        whole("zone_capacity_bytes", zones.capacity * SectorBytes);
        whole("conventional_bytes", zones.first.value * SectorBytes);
        whole("max_open_zones", zones.maxOpen);
        whole("max_active_zones", zones.maxActive);
    }
    if (plan.placement.handles > 0) {
        whole("reclaim_groups", plan.placement.groups);
        whole("reclaim_unit_bytes", plan.placement.unitBytes);
    }
    return facts;
}

} // namespace gemflash
