#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "gemflash/front/files/file_system.hh"
#include "gemflash/gem5/parts/controller.hh"
#include "gemflash/workload/request_log.hh"
#include "params/FlashFolder.hh"

namespace gem5
{

/**
 * A folder on the computer that runs gem5. The real files hold the data, and
 * the simulated drive decides how long calls on them take.
 */
class FlashFolder : public FlashPart
{
  public:
    using Path = std::filesystem::path;
    using Inode = std::pair<dev_t, ino_t>;
    using Work = std::function<void(gemflash::Tasks::Id)>;

    PARAMS(FlashFolder);
    explicit FlashFolder(const Params &p);

    static Inode inodeOf(const struct stat &file)
    {
        return {file.st_dev, file.st_ino};
    }

    /** Whether `path`, which must be canonical, is inside the folder. */
    bool holds(const Path &path) const;
    std::optional<gemflash::FileId> find(Inode inode) const;
    /** Allocates drive blocks for a new file. False if it does not fit. */
    bool adopt(const struct stat &file);
    /** Notes a deleted file, whose blocks stay while it is open. */
    void orphan(Inode inode) { _orphans.insert(inode); }
    const std::set<Inode> &orphans() const { return _orphans; }
    /** Forgets a file, and returns the id that it had. */
    gemflash::FileId forget(Inode inode);

    gemflash::FileSystem &files() { return *system; }
    /** Opens a task, lets `work` add to it, and calls `then` when it ends. */
    void run(const Work &work, gemflash::Tasks::Then then);
    flash::NamedValues readings() { return flash::namedValues(ownReadings()); }

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void initState() override;
    void loadState(CheckpointIn &cp) override;
    void resetStats() override;
    DrainState drain() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

  private:
    /** Regular files, by their paths from the folder. */
    using Listing = std::map<std::string, struct stat>;

    gemflash::Readings ownReadings() override { return system->readings(); }
    Listing list(const Path &checkpoint = {}) const;
    void checkUnchanged(const Listing &now, const std::set<std::string> &then,
                        const Path &copies) const;

    const Path root;
    flash::UsingPort<FlashController> drivePort;
    std::optional<gemflash::RequestLog> requestLog;
    /** Mutable as one visit() both saves and loads. */
    mutable std::optional<gemflash::FileSystem> system;
    std::map<Inode, gemflash::FileId> ids;
    std::set<Inode> _orphans;
    gemflash::FileId lastId = 0;
};

} // namespace gem5
