#pragma once

#include <optional>

#include "gemflash/controller/buffer/read_cache.hh"
#include "gemflash/controller/buffer/write_buffer.hh"
#include "gemflash/controller/hardware/flash_stages.hh"
#include "gemflash/controller/hardware/host_stages.hh"

namespace gemflash
{

/** Serves requests from the buffers and the FTL. */
class Controller : private FtlClient,
                   private WriteBuffer::Observer,
                   private HostStages::Server
{
  public:
    /** Throws InputError for settings that cannot work together. */
    static void check(const ControllerSettings &settings,
                      const FtlSettings &ftl, const DieSettings &die,
                      const Layout &layout);

    /**
     * Starts the channels, and brings the flash to its starting state.
     * `memory`, unless null, replaces the DRAM of the settings.
     */
    Controller(const ControllerSettings &given, const FtlSettings &ftlGiven,
               const Layout &shape, FlashPath &flash, Memory *memory,
               ControllerClient &above, EventQueue &events,
               const StartOptions &options);

    Pool<Request> requests;
    void submit(Request &request);

    /** Flushes the buffer and starts no more background work. */
    void windDown();
    bool woundDown() const { return !hardware.served.empty(); }
    bool busy() const { return ftl->busy(); }
    const Ftl &translation() const { return *ftl; }
    void expectWrites(uint64_t units) { ftl->expectWrites(units); }
    bool volatileCache() const { return buffer.volatileCache(); }
    /** Writes that completed but are not in flash. */
    bool holdsDirtyData() const { return !buffer.empty(); }
    std::string describe() const;
    /** Only while neither busy nor holding dirty data. */
    void save(const std::string &image);

    // Checkpoints, in controller_checkpoint.cc.
    /** Pauses the drive's own work, on which requests may depend. */
    void hold(bool held);
    /** No flash operation is under way. */
    bool quiet() const;
    /** Only while held and quiet, with no request. */
    void visitCheckpoint(Archive &archive, const std::string &file);

    void readStats(Readings &into) const;
    void resetStats();
    void setLog(Log *to) { ftl->log = to; }

  private:
    void serve(Request &request) override;
    void unitsRead(const FlashOp &read) override;
    bool isCurrent(uint32_t token) const override;
    void unitWritten(uint32_t token, const FlashOp &program) override;
    void writesChanged() override;
    void unitChanged(Unit unit) override;
    void unitStored(Unit unit, const std::vector<Tag> &tags) override;
    void requestDone(Request &request) override;

    void read(Request &request);
    void readUnit(Request &request, Unit unit);
    bool readFromCache(Request &request, Unit unit);
    ReadCache::Line *loadLine(Unit unit);
    void readAhead(Unit first, Unit end);
    void cacheLoaded(const FlashOp &read);
    void deliver(Request &request, const Piece &piece, const Tag *unitTags,
                 Origin origin);
    void arrived(Request &request, const FlashOp &read, Unit unit,
                 uint32_t units, Origin origin);
    void endRead(Request &request);
    void trim(Request &request);

    // Drive images, in controller_image.cc.
    /** Settings that saved state depends on, and their values. */
    using Shape = std::vector<std::pair<const char *, std::string>>;
    Shape imageShape() const;
    /** Throws InputError if `file` was saved with other values. */
    static void visitShape(Archive &archive, const Shape &shape,
                           const std::string &file, const char *kind);
    void load(const std::string &image);
    void visit(Archive &archive, const std::string &image);

    const ControllerSettings &settings;
    const Layout &layout;
    FlashPath &path;
    const FtlSettings &ftlSettings;
    Hardware hardware;
    /** Absent while the hardware takes no time, so that they cost none. */
    std::optional<HostStages> hostStages;
    std::optional<FlashStages> flashStages;
    ControllerClient *client;
    bool verify;
    /** Whether anything comes of deliver(). */
    bool delivers = true;
    BufferStats stats;
    WriteBuffer buffer;
    ReadCache cache;
    std::unique_ptr<Ftl> ftl;
    /** Where the last read ended, and how far has been read ahead of it. */
    Sector streamAt{~uint64_t(0)};
    Unit aheadTo;
};

} // namespace gemflash
