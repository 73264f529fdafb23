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

/** A folder of the host's. It holds the bytes, and the drive times them. */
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

    /** `path` has no symbolic link or dots in it. */
    bool holds(const Path &path) const;
    std::optional<gemflash::FileId> find(Inode inode) const;
    /** Lays a file out, unless it is known. False if it does not fit. */
    bool adopt(const struct stat &file);
    /** Its last name has gone, but it may still be open. */
    void orphan(Inode inode) { _orphans.insert(inode); }
    const std::set<Inode> &orphans() const { return _orphans; }
    /** Gives the id that the file had. */
    gemflash::FileId forget(Inode inode);

    gemflash::FileSystem &files() { return *system; }
    /** Lets `work` fill a task, whose end calls `then`. */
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
