#pragma once

#include "gemflash/ftl/die_sets.hh"
#include "gemflash/ftl/ftl.hh"
#include "gemflash/ftl/host_memory.hh"
#include "gemflash/ftl/placement_layout.hh"
#include "gemflash/ftl/settings.hh"
#include "gemflash/ftl/zone_store.hh"
#include "gemflash/media/backend.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

class Lookahead;
struct FtlPart;

/** What an FTL is planned from. */
struct FtlSetup
{
    const FtlSettings &settings;
    const Geometry &geometry;
    const DieSettings &die;
    const ChannelSettings &channel;
};

/** The FTL's map as the controller's DRAM holds it. */
struct MapCost
{
    uint64_t bytes = 0;
    uint32_t entryBytes = 4;
    /** Neighbouring units that share one entry. */
    uint32_t unitsPerEntry = 1;
};

/** What an FTL makes of a drive's flash. */
struct FtlPlan
{
    /**
     * The streams that the client keeps apart. Each set has the host's, and so
     * has each choice of a reclaim group.
     */
    uint32_t streams() const
    {
        return hostStreams *
               std::max<uint32_t>(sets.size(), placement.groupChoices());
    }

    /** The drive's capacity. */
    uint64_t hostUnits = 0;
    /** The host's units, and after them any that the FTL keeps for itself. */
    uint64_t units = 0;
    /** The slots that take part in collection, for the closed forms. */
    uint64_t workingSlots = 0;
    /** Free groups of each domain that the host's writes must leave. */
    uint32_t reserve = 0;
    /** Further slots of each domain that collection tries to keep free. */
    double thresholdSlots = 0;
    /** For pacing: about how long, in ps, all the dies take for one slot. */
    double programTime = 0;
    double readTime = 0;
    /** The groups that each domain keeps open for the host and collection. */
    uint32_t hostStreams = 1;
    uint32_t movingStreams = 1;
    /** The dies of each tenant; none or one, if all share them all. */
    std::vector<DieSet> sets;
    PlacementLayout placement;
    ZoneLayout zones;
    /** The FTL of the addresses before the zones, if there are any. */
    std::shared_ptr<const FtlPart> conventional;
    /** The units that it moves are the host's, and not made up. */
    bool movesRealUnits = true;
    /** The bytes that it asks the host to lend. */
    uint64_t hostMemory = 0;
    /** What errors call an FTL from an extension; else empty. */
    std::string title;
    MapCost map;
    /** The size of its cache of the map, which a checkpoint must match. */
    std::string mapCache = "none";
    /** Keys of settings that do nothing here. A run warns if one is set. */
    std::vector<std::string> unusedSettings;
};

/** What an FTL is built with. All but `options` outlive it. */
struct FtlContext
{
    const FtlSettings &settings;
    const Geometry &geometry;
    const FtlPlan &plan;
    Backend &backend;
    FtlClient &client;
    Lookahead &lookahead;
    const StartOptions &options;
    HostMemory *hostMemory = nullptr;
};

/**
 * A kind of FTL, which ftl.mapping names. Its file adds it with
 *
 *     const bool Added = Registry<FtlType>::add<MyType>("mine");
 */
class FtlType
{
  public:
    /** Throws InputError if no FTL has the name that `settings` gives. */
    static std::unique_ptr<FtlType> named(const FtlSettings &settings);

    virtual ~FtlType() = default;
    /** Whether it follows ftl.stripe_dies and ftl.parity. */
    virtual bool spansDies() const { return false; }
    virtual StripeLayout striping(const FtlSettings &settings) const
    {
        return spansDies()
                   ? StripeLayout{settings.stripe_dies, settings.parity}
                   : StripeLayout{};
    }

    /** Throws InputError for settings that cannot work. */
    virtual FtlPlan plan(const FtlSetup &setup) const = 0;
    virtual std::unique_ptr<Ftl> make(const FtlContext &context) const = 0;

    /**
     * About how much of this machine's memory the drive takes after so many
     * writes of so many different units. By default it does not grow.
     */
    virtual uint64_t memoryBytes(const Geometry &geometry, const FtlPlan &plan,
                                 uint64_t writes,
                                 uint64_t distinctUnits) const;
};

/** An FTL that has the first groups of each domain, beside another. */
struct FtlPart
{
    FtlSettings settings;
    Geometry geometry;
    std::unique_ptr<FtlType> type = {};
    FtlPlan plan = {};
};

/** Refuses a wrong value of a setting that all FTLs share, used or not. */
void checkSharedSettings(const FtlSetup &setup);

} // namespace gemflash
