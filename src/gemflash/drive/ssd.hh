#pragma once

#include <deque>
#include <optional>

#include "gemflash/controller/plan.hh"
#include "gemflash/drive/host_stats.hh"
#include "gemflash/drive/link.hh"
#include "gemflash/drive/oracle.hh"
#include "gemflash/drive/placement.hh"
#include "gemflash/drive/tenant_queues.hh"
#include "gemflash/drive/tenant_stats.hh"
#include "gemflash/drive/wear.hh"
#include "gemflash/drive/zone_order.hh"
#include "gemflash/ftl/lookahead.hh"

namespace gemflash
{

/**
 * All of a drive above its channels. It carries each command over the link to
 * the controller, and its completion back, and keeps the host's statistics.
 */
class Ssd final : public BlockDevice, private Process, private ControllerClient
{
  public:
    explicit Ssd(const SettingTexts &texts);

    void attach(uint32_t index, Channel &channel)
    {
        path.attach(index, channel);
    }
    /** Before start(): replaces the DRAM that the settings describe. */
    void useMemory(Memory &external) { memory = &external; }
    /**
     * Checks the settings against such channels and dies, and builds nothing.
     * It first takes on the striping of any saved state that `options` names.
     */
    std::unique_ptr<ControllerPlan> plan(const ChannelSettings &channel,
                                         const DieSettings &die,
                                         const StartOptions &options);
    /** Sizes and times that follow from the settings alone. */
    Readings facts(const ControllerPlan &given, const ChannelSettings &channel,
                   const DieSettings &die, const std::string &prefix) const;
    /** Starts everything attached. Throws InputError if it cannot work. */
    void start(EventQueue &events, const StartOptions &options);
    /** A "workload" start must have age() called before its first request. */
    bool awaitsAgeing() const { return unaged; }
    void age(AgeingLoad &load);
    /** The plan that start() followed. */
    const ControllerPlan &startedPlan() const { return *planned; }

    uint64_t capacitySectors() const override;
    uint32_t unitSectors() const override
    {
        return planned->geometry.unitSectors;
    }
    bool hasVolatileCache() const override
    {
        return controller->volatileCache();
    }
    DriveHealth health() const override { return controller->health(); }
    double lifeUsed() const override { return shareOfLifeUsed(path); }
    std::vector<Sector> tenantEnds() const override
    {
        return planned->tenantEnds;
    }
    const ZoneTable *zones() const override { return controller->zones(); }
    Placement *placement() override { return placing ? &*placing : nullptr; }
    uint64_t hostMemoryWanted() const override { return planned->hostMemory; }
    void grantHostMemory(uint64_t bytes) override;
    void submit(const BlockCommand &command, BlockClient &client,
                uint64_t cookie) override;

    size_t outstanding() const { return controller->requests.inUse(); }
    /** A request, or the drive's own work, is in progress. */
    bool busy() const { return outstanding() > 0 || controller->busy(); }
    /** What becomes of the collection that is under way when a run ends. */
    enum class Ending : uint8_t
    {
        /** It pauses, as the rest of it serves no write of the run. */
        Pause,
        Complete
    };

    /**
     * Ends a run: flushes the buffer and lets the flash go quiet. Throws
     * RunError, with who waits for what, if a request can never complete.
     * False if it has run `mostEvents`, and must be called again.
     */
    bool finish(EventQueue &events, Ending ending,
                uint64_t mostEvents = ~uint64_t(0));

    /** Only after a finish() that completes collection. */
    void save(const std::string &image);

    /**
     * Once no request is outstanding, pauses collection and the buffer's
     * timeout. It flushes nothing, and requests may still be submitted.
     */
    void drain();
    /** No request is outstanding, and no flash operation is under way. */
    bool drained() const;
    void resume();
    /** Only once drained(). The file holds none of the host's bytes. */
    void saveCheckpoint(const std::string &file);
    /**
     * Onto a drive that is started but unused, with the clock at the
     * checkpoint's time. It is left drained. Throws InputError.
     */
    void restoreCheckpoint(const std::string &file);

    FlashPath &flash() { return path; }
    Lookahead &lookahead() { return ahead; }

    /** Without the channels' and dies', and without the series. */
    Readings ownReadings() const;
    /** After finish(), they leave out as much as a warm-up left to do. */
    Readings readings() const;

    /** The channels' and dies' too. */
    void resetStats();
    void setLog(Log *to);

  private:
    enum Event : uint8_t
    {
        Completed,
        Arrived
    };

    /** The host's side of a request. */
    struct Ticket
    {
        BlockClient *client;
        uint64_t cookie;
        Time submitted;
        /** When the last data so far will have crossed the link. */
        Time dataDone;
    };

    void handle(uint8_t kind, uint32_t id) override;
    void dataReady(Request &request, uint32_t sectors, Origin origin) override;
    bool watchesData() const override { return link.takesTime(); }
    void done(Request &request) override;
    void prepareForRequest();
    void measureAsFarAsDue(EventQueue &events, uint64_t &mostSteps);
    void endMeasuring();
    void letInScheduled();
    void cross(Request &request);
    void send(Request &request);
    void complete(Request &request);
    void visitCheckpoint(Archive &archive, const std::string &file);
    Readings ownReadings(const Wear &wear) const;

    HostSettings hostSettings;
    ControllerSettings controllerSettings;
    FtlSettings ftlSettings;
    Link link;
    FlashPath path;
    Memory *memory = nullptr;
    HostStats stats;
    TenantStats tenants;
    TenantQueues scheduled;
    Log *log = nullptr;
    const EventQueue *clock = nullptr;
    Time statsSince = 0;
    uint64_t eventsSince = 0;
    bool draining = false;
    bool unaged = false;
    /** finish() has left collection paused. */
    bool paused = false;
    /** The readings as of the end of the measured work, if flash went on. */
    Readings measured;

    Lookahead ahead;
    std::unique_ptr<ControllerPlan> planned;
    std::unique_ptr<Controller> controller;
    std::optional<Oracle> oracle;
    std::optional<ZoneOrder> zoneOrder;
    std::optional<Placement> placing;
    /** By request id. */
    std::vector<Ticket> tickets;
    /** Requests for which the link has no slot yet. */
    std::deque<Request *> queued;
};

} // namespace gemflash
