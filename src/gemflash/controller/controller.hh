#pragma once

#include "gemflash/controller/flash_path.hh"
#include "gemflash/controller/read_cache.hh"
#include "gemflash/controller/write_buffer.hh"

namespace gemflash
{

class ControllerClient
{
  public:
    virtual ~ControllerClient() = default;
    /** Some sectors of a read can go to the host. */
    virtual void dataReady(Request &request, uint32_t sectors) = 0;
    /** Must not call submit(). */
    virtual void done(Request &request) = 0;
};

/** Serves requests from the buffers and the FTL. */
class Controller : private FtlClient, private WriteBuffer::Observer
{
  public:
    /** Throws InputError for settings that cannot work together. */
    static void check(const ControllerSettings &settings,
                      const FtlSettings &ftl, const Layout &layout);

    /** Starts the channels, and brings the flash to its starting state. */
    Controller(const ControllerSettings &given, const FtlSettings &ftlSettings,
               const Layout &shape, FlashPath &flash, ControllerClient &above,
               EventQueue &events, const StartOptions &options);

    Pool<Request> requests;
    void submit(Request &request);

    /** Flushes the buffer and starts no more background work. */
    void windDown();
    bool busy() const { return ftl->busy(); }
    bool volatileCache() const { return buffer.volatileCache(); }
    /** Writes that completed but are not in flash. */
    bool holdsDirtyData() const { return !buffer.empty(); }
    std::string describe() const;
    /** Only while neither busy nor holding dirty data. */
    void save(const std::string &image);

    void readStats(Readings &into) const;
    void resetStats();
    void setLog(Log *to) { ftl->log = to; }

  private:
    void unitsRead(const FlashOp &read) override;
    bool isCurrent(uint32_t token) const override;
    void unitWritten(uint32_t token, const FlashOp &program) override;
    void writesChanged() override;
    void unitChanged(Unit unit) override;
    void requestDone(Request &request) override;

    void read(Request &request);
    void readUnit(Request &request, Unit unit);
    bool readFromCache(Request &request, Unit unit);
    ReadCache::Line *loadLine(Unit unit);
    void readAhead(Unit first, Unit end);
    void cacheLoaded(const FlashOp &read);
    void deliver(Request &request, const Piece &piece, const Tag *unitTags);
    void arrived(Request &request, const FlashOp &read, Unit unit,
                 uint32_t units);
    void endRead(Request &request);
    void trim(Request &request);

    // Drive images, in controller_image.cc.
    void load(const std::string &image);
    void visit(Archive &archive, const std::string &image);

    const ControllerSettings &settings;
    const Layout &layout;
    FlashPath &path;
    ControllerClient &client;
    bool verify;
    BufferStats stats;
    WriteBuffer buffer;
    ReadCache cache;
    std::unique_ptr<Ftl> ftl;
    /** Where the last read ended, and how far has been read ahead of it. */
    Sector streamAt{~uint64_t(0)};
    Unit aheadTo;
};

} // namespace gemflash
