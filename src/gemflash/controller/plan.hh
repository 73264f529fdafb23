#pragma once

#include "gemflash/controller/controller.hh"
#include "gemflash/controller/hardware/memory.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/ftl/host_memory.hh"
#include "gemflash/ftl/placement_layout.hh"
#include "gemflash/ftl/settings.hh"
#include "gemflash/media/flash_path.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

class Lookahead;

/** Keys of settings that saved state depends on, each with its value. */
using SavedSettings = std::vector<std::pair<const char *, std::string>>;

/** What a controller is connected to. All but `options` outlive it. */
struct ControllerWiring
{
    ControllerClient &client;
    /** The controller starts it. */
    FlashPath &flash;
    /** Unless null, this replaces the DRAM that the settings describe. */
    Memory *memory;
    Lookahead &lookahead;
    EventQueue &events;
    const StartOptions &options;
    HostMemory &hostMemory;
};

/** Whose data a controller's programs are seen to hold. */
enum class KnownData : uint8_t
{
    None,
    /** The host's own writes, but not what collection moves. */
    Written,
    All
};

/**
 * A controller whose settings have been checked, but which is not yet built.
 * It gives the drive's sizes without allocating the drive's tables.
 */
class ControllerPlan
{
  public:
    /**
     * Chooses and plans the controller that the settings ask for, which must
     * outlive it. Throws InputError for settings that cannot work together.
     */
    static std::unique_ptr<ControllerPlan>
    of(const ControllerSettings &settings, const FtlSettings &ftl,
       const ChannelSettings &channel, const DieSettings &die);

    explicit ControllerPlan(const Geometry &shape) : geometry(shape) {}
    virtual ~ControllerPlan() = default;

    /** The plan must outlive the controller. */
    virtual std::unique_ptr<Controller>
    build(const ControllerWiring &wiring) const = 0;
    /**
     * About how much of this machine's memory the drive takes after so many
     * writes of so many different units.
     */
    virtual uint64_t memoryBytes(uint64_t writes,
                                 uint64_t distinctUnits) const = 0;

    const Geometry geometry;
    /** The drive's capacity. */
    uint64_t hostUnits = 0;
    /** The host's units, and any that the controller keeps in flash. */
    uint64_t mappedUnits = 0;
    /** The slots that take part in collection, for the closed forms. */
    uint64_t workingSlots = 0;
    uint64_t dramBytes = 0;
    uint32_t cores = 0;
    uint64_t readStagingBytes = 0;
    /** The bytes that it asks the host to lend. */
    uint64_t hostMemory = 0;
    /** With tenants.dies, where each tenant's addresses end. */
    std::vector<Sector> tenantEnds;
    ZoneLayout zones;
    PlacementLayout placement;
    KnownData knownData = KnownData::None;
    /** It follows ftl.stripe_dies. */
    bool spansDies = false;
    /** What an image must agree in, beyond the geometry and the capacity. */
    SavedSettings imageSettings;
    /** What a checkpoint must agree in, beyond an image's. */
    SavedSettings checkpointSettings;
    /** Keys of settings that do nothing here. A run warns if one is set. */
    std::vector<std::string> unusedSettings;
};

/** Throws InputError for a DRAM, error model or code that cannot work. */
void checkHardware(const ControllerSettings &settings,
                   const Geometry &geometry);

} // namespace gemflash
