#pragma once

#include <deque>
#include <optional>

#include "gemflash/controller/controller.hh"
#include "gemflash/drive/host_stats.hh"
#include "gemflash/drive/link.hh"
#include "gemflash/drive/oracle.hh"
#include "gemflash/drive/wear.hh"

namespace gemflash
{

/** All of a drive above its channels: link, controller and FTL. */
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
    /** The layout that such channels and dies would have. Checks it too. */
    Layout plan(const ChannelSettings &channel, const DieSettings &die) const;
    /** Sizes and times that follow from the settings alone. */
    Readings facts(const Layout &planned, const ChannelSettings &channel,
                   const DieSettings &die, const std::string &prefix) const;
    /** Throws InputError if the tables would not fit in this machine. */
    void checkMemory(const Layout &planned, const StartOptions &options) const;
    /** The same after start(), for a run that will write so much. */
    void checkMemoryFor(double sectors, double distinctSectors) const;
    /** At most so many different sectors will be written. Saves only time. */
    void expectWrites(double sectors);
    /** Starts everything attached. Throws InputError if it cannot work. */
    void start(EventQueue &events, const StartOptions &options);

    uint64_t capacitySectors() const override;
    uint32_t unitSectors() const override { return layout->unitSectors; }
    bool hasVolatileCache() const override
    {
        return controller->volatileCache();
    }
    DriveHealth health() const override;
    double lifeUsed() const override;
    void expect(const BlockCommand &command) const override;
    void submit(const BlockCommand &command, BlockClient &client,
                uint64_t cookie) override;

    size_t outstanding() const { return controller->requests.inUse(); }
    /** A request, or the drive's own work, is in progress. */
    bool busy() const { return outstanding() > 0 || controller->busy(); }
    /**
     * Ends a run: flushes the buffer and lets the flash go quiet. Throws
     * RunError, with who waits for what, if a request can never complete.
     * False if it has run `mostEvents`, and must be called again.
     */
    bool finish(EventQueue &events, uint64_t mostEvents = ~uint64_t(0));
    /** Only after finish(). */
    void save(const std::string &image) { controller->save(image); }

    // Checkpoints, in ssd_checkpoint.cc.
    /**
     * Once no request is outstanding, pauses collection and the buffer's
     * timeout. It flushes nothing, and requests may still be submitted.
     */
    void drain();
    /** No request is outstanding, and no flash operation is under way. */
    bool drained() const;
    void resume();
    /** Only after drain(), once drained(). It holds none of the host's bytes.
     */
    void saveCheckpoint(const std::string &file);
    /**
     * Onto a drive that is started but unused, with the clock at the
     * checkpoint's time. It is left drained. Throws InputError.
     */
    void restoreCheckpoint(const std::string &file);

    FlashPath &flash() { return path; }

    /** Without the channels' and dies', and without the series. */
    Readings ownReadings() const;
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
    void cross(Request &request);
    void complete(Request &request);
    void visitCheckpoint(Archive &archive, const std::string &file);
    Readings ownReadings(const Wear &wear) const;

    HostSettings hostSettings;
    ControllerSettings controllerSettings;
    FtlSettings ftlSettings;
    Link link;
    FlashPath path;
    Memory *memory = nullptr;
    HostStats stats{path};
    Log *log = nullptr;
    const EventQueue *clock = nullptr;
    Time statsSince = 0;
    uint64_t eventsSince = 0;
    bool draining = false;

    std::optional<Layout> layout;
    std::optional<Controller> controller;
    std::optional<Oracle> oracle;
    /** By request id. */
    std::vector<Ticket> tickets;
    /** Requests for which the link has no slot yet. */
    std::deque<Request *> queued;
};

} // namespace gemflash
