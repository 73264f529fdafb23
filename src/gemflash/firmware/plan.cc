#include "gemflash/firmware/plan.hh"

#include <cmath>

#include "gemflash/controller/buffer/write_buffer.hh"
#include "gemflash/firmware/controller.hh"
#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash::firmware
{
namespace
{

/** Turns off what stands in for firmware, as the real thing now runs. */
SettingTexts
withoutModels(SettingTexts texts)
{
    texts["firmware.cores"] = texts["buffer.staging_mb_per_s"] = "0";
    texts["buffer.read_cache"] = texts["buffer.read_streams"] = "0";
    return texts;
}

class FirmwarePlan final : public ControllerPlan
{
  public:
    FirmwarePlan(const std::string &elf, const ControllerSettings &given,
                 const Geometry &shape, const ChannelSettings &channel,
                 const DieSettings &die)
        : ControllerPlan(shape), settings(withoutModels(given.texts())),
          ftl(settings.texts()), firmware(settings.texts()),
          program(elf, firmware.sramBytes())
    {
        WriteBuffer::check(settings, geometry, /*streams=*/1);
        checkHardware(settings, geometry);
        const DataCache checksItsShape(firmware);
        const FtlSetup setup{ftl, geometry, die, channel};
        checkSharedSettings(setup);
        divideSpace(setup);
        cores = std::max(given.firmware_cores, 1U);
        checkLimits();
        describeFlash(die);
        describeBuffer();
        describeWishes(reserveOf(setup));
        dramBytes = Fabric::mapBytes(map) +
                    uint64_t(facts.buffer_sectors) * SectorBytes;
        listImageSettings();
    }

    std::unique_ptr<Controller>
    build(const ControllerWiring &wiring) const override
    {
        if (wiring.options.victimPolicy) {
            throw InputError("victim_policy: real firmware chooses its own "
                             "victims; give only one of them");
        }
        // FlashArray keeps the tags and the rules, so the dies need not.
        wiring.flash.start(wiring.events, geometry, wiring.options.seed,
                           false);
        return std::make_unique<FirmwareController>(
            Design{settings, firmware, ftl, geometry, program, facts, map,
                   wiring.options.verify},
            wiring);
    }

    uint64_t memoryBytes(uint64_t writes, uint64_t) const override
    {
        // A map entry and spare bytes for each unit, and a run of tags for
        // each that is written apart from its neighbours.
        constexpr uint64_t ForUnit = 10;
        constexpr uint64_t ForRun = 16;
        return hostUnits * ForUnit +
               std::min(writes, geometry.slots) * ForRun +
               uint64_t(facts.buffer_sectors) * sizeof(Tag) +
               cores * firmware.core_sram;
    }

  private:
    /**
     * The capacity is the built-in FTL's. The spare that must be left is the
     * shipped firmware's: its reserve, and two rows for each die.
     */
    void divideSpace(const FtlSetup &setup)
    {
        const GroupShape &group = geometry.normal;
        workingSlots = geometry.slots - uint64_t(geometry.dies) *
                                            reserveOf(setup) * group.slots;
        hostUnits = mappedUnits = hostUnitsFor(setup, [&](uint64_t units) {
            return units + uint64_t(2) * geometry.dies * group.row <=
                   workingSlots;
        });
        map.bytes = hostUnits * map.entryBytes;
    }

    void checkLimits() const
    {
        if (hostUnits * geometry.unitSectors >= NoIndex || geometry.isHuge()) {
            refuseSetting("geometry.blocks",
                          "firmware counts sectors in 32 bits, so its drive "
                          "has under 2 TiB, in at most 2^22 blocks; use fewer "
                          "blocks, or --shrink");
        }
        if (settings.buffer_size > uint64_t(16) << 30) {
            refuseSetting("buffer.size", "with firmware, use at most 16GiB");
        }
        if (firmware.firmware_parameters.size() > GF_PARAMETERS) {
            refuseSetting("firmware.parameters",
                          format("give at most %u numbers", GF_PARAMETERS));
        }
        if (firmware.flash_queue < geometry.planes) {
            refuseSetting("firmware.flash_queue",
                          format("a command to all planes must fit; use at "
                                 "least %u",
                                 geometry.planes));
        }
    }

    void describeFlash(const DieSettings &die)
    {
        facts.cores = cores;
        facts.sram_bytes = firmware.sramBytes();
        facts.channels = geometry.channels;
        facts.dies = geometry.dies;
        facts.planes = geometry.planes;
        facts.blocks = geometry.blocksPerPlane;
        facts.good_blocks = geometry.groupsPerDomain;
        facts.pages = geometry.pagesPerBlock;
        facts.page_sectors = geometry.pageBytes / SectorBytes;
        facts.word_line_pages = geometry.normal.wordLinePages;
        facts.spare_bytes = die.spareBytes();
        facts.flash_queue = firmware.flash_queue;
        facts.unit_sectors = geometry.unitSectors;
        facts.sectors = hostUnits * geometry.unitSectors;
    }

    /** Beside the write buffer, two rows for each die are for data in transit.
     */
    void describeBuffer()
    {
        const uint64_t transit = uint64_t(2) * geometry.dies *
                                 geometry.normal.row * geometry.unitSectors;
        facts.write_buffer_sectors = settings.writesBack()
                                         ? settings.buffer_size / SectorBytes
                                         : transit;
        if (const uint64_t left = settings.dramLeft(map.bytes);
            left > 0 && !settings.writesBack()) {
            facts.write_buffer_sectors = std::clamp<uint64_t>(
                left / SectorBytes,
                geometry.programUnit * geometry.unitSectors, transit);
        }
        facts.buffer_sectors = facts.write_buffer_sectors + transit;
    }

    void describeWishes(uint32_t reserve)
    {
        facts.buffer_timeout_us =
            divideUp(settings.buffer_timeout, Microsecond);
        facts.program_planes = geometry.writesRows ? geometry.planes : 1;
        facts.reserve_blocks = reserve;
        facts.gc_threshold = std::lround(ftl.gc_threshold * 1000);
        std::copy(firmware.firmware_parameters.begin(),
                  firmware.firmware_parameters.end(), facts.parameters);
    }

    /** Saved firmware has built its tables from every fact. */
    void listImageSettings()
    {
        using std::to_string;
        std::string parameters;
        for (const uint32_t one : facts.parameters) {
            parameters += (parameters.empty() ? "" : ",") + to_string(one);
        }
        imageSettings = {
            {"ftl.mapping", "firmware " + program.digest()},
            {"firmware.cores", to_string(cores)},
            {"core.sram", sizeText(facts.sram_bytes)},
            {"geometry.spare_size", sizeText(facts.spare_bytes)},
            {"firmware.flash_queue", to_string(facts.flash_queue)},
            {"buffer.size",
             sizeText(uint64_t(facts.write_buffer_sectors) * SectorBytes)},
            {"buffer.timeout", to_string(facts.buffer_timeout_us) + "us"},
            {"channel.multi_plane",
             to_string(facts.program_planes) + " planes"},
            {"ftl.gc_free_blocks", to_string(facts.reserve_blocks)},
            {"ftl.gc_threshold", format("%g", facts.gc_threshold / 1e3)},
            {"firmware.parameters", parameters}};
    }

    ControllerSettings settings;
    FtlSettings ftl;
    FirmwareSettings firmware;
    Program program;
    gf_facts facts{};
    MapCost map;
};

} // namespace

std::unique_ptr<ControllerPlan>
planFirmware(const std::string &elf, const ControllerSettings &settings,
             const ChannelSettings &channel, const DieSettings &die)
{
    const FtlSettings ftl(settings.texts());
    const Geometry geometry(
        {ftl.channels, ftl.mapping_unit, 0, settings.writesBack()}, channel,
        die);
    return std::make_unique<FirmwarePlan>(elf, settings, geometry, channel,
                                          die);
}

} // namespace gemflash::firmware
