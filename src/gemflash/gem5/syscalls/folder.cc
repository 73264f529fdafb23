#include "gemflash/gem5/syscalls/folder.hh"

#include "base/output.hh"
#include "debug/FlashFolder.hh"
#include "gemflash/front/files/sparse_copy.hh"
#include "gemflash/gem5/saved_state.hh"
#include "sim/core.hh"

namespace gem5
{
namespace
{

namespace fs = std::filesystem;

constexpr gemflash::ImageFormat FolderCheckpoint{
    "gemflash folder\n", "checkpoint of a FlashFolder", "checkpoint",
    "gem5 writes one for each"};

/**
 * The files' ids in a checkpoint. They are stored by path, because inodes
 * differ from one copy of a folder to the next.
 */
struct SavedNames
{
    std::vector<std::string> paths;
    /** The id of each path, or 0 if the file has no blocks on the drive. */
    std::vector<gemflash::FileId> ids;
    gemflash::FileId lastId = 0;
    uint64_t orphans = 0;

    void visit(gemflash::Archive &archive)
    {
        archive(paths, ids, lastId, orphans);
    }
};

gemflash::SettingTexts
textsOf(const FlashFolderParams &p)
{
    gemflash::SettingTexts texts;
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/front/files/settings.def"
    return texts;
}

fs::path
rootOf(const FlashFolderParams &p)
{
    std::error_code error;
    fs::path root = fs::canonical(p.folder, error);
    fatal_if(error || !fs::is_directory(root, error),
             "%s: bad input: %s is not a folder; make it first", p.name,
             p.folder);
    return root;
}

} // namespace

FlashFolder::FlashFolder(const Params &p)
    : FlashPart(p, debug::FlashFolder), root(rootOf(p)),
      drivePort(name() + ".drive_port")
{}

Port &
FlashFolder::getPort(const std::string &port, PortID index)
{
    return port == "drive_port" ? drivePort : FlashPart::getPort(port, index);
}

void
FlashFolder::init()
{
    gemflash::BlockDevice *drive = &drivePort.part().device();
    flash::guarded(*this, [&] {
        if (const std::string &file = params().request_log; !file.empty()) {
            drive = &requestLog.emplace(*drive, simout.resolve(file));
            registerExitCallback([this] {
                flash::guarded(*this, [this] { requestLog->close(); });
            });
        }
        system.emplace(gemflash::FileSettings(textsOf(params())), *drive);
    });
    system->setLog(&log);
    system->tasks.whenIdle = [this] { signalDrainDone(); };
}

/** Lists the folder's files, but for gem5's output and `checkpoint`. */
FlashFolder::Listing
FlashFolder::list(const Path &checkpoint) const
{
    Listing found;
    try {
        const std::set<Path> skipped{fs::weakly_canonical(simout.directory()),
                                     fs::weakly_canonical(checkpoint)};
        for (fs::recursive_directory_iterator next(root), end; next != end;
             ++next) {
            struct stat file;
            if (skipped.count(next->path()) > 0) {
                next.disable_recursion_pending();
            } else if (lstat(next->path().c_str(), &file) == 0 &&
                       S_ISREG(file.st_mode)) {
                found[next->path().lexically_relative(root)] = file;
            }
        }
    } catch (const fs::filesystem_error &error) {
        fatal("%s: bad input: cannot list all of %s: %s; mount a folder that "
              "you can read",
              name(), root.string(), error.code().message());
    }
    return found;
}

void
FlashFolder::initState()
{
    for (const auto &[path, file] : list()) {
        if (!adopt(file)) {
            fatal("%s: bad input: %s does not fit on the drive, which holds "
                  "%s; use a larger drive, or take files out of the folder",
                  name(), (root / path).string(),
                  gemflash::sizeText(system->capacityBytes()));
        }
    }
}

bool
FlashFolder::holds(const Path &path) const
{
    return std::mismatch(root.begin(), root.end(), path.begin(), path.end())
               .first == root.end();
}

std::optional<gemflash::FileId>
FlashFolder::find(Inode inode) const
{
    const auto found = ids.find(inode);
    return found == ids.end() ? std::nullopt : std::optional(found->second);
}

bool
FlashFolder::adopt(const struct stat &file)
{
    if (find(inodeOf(file))) {
        return true;
    }
    const gemflash::FileSpan all{lastId + 1, 0, uint64_t(file.st_size)};
    if (system->room(all) < all.bytes) {
        return false;
    }
    system->allocate(all);
    ids[inodeOf(file)] = ++lastId;
    return true;
}

gemflash::FileId
FlashFolder::forget(Inode inode)
{
    _orphans.erase(inode);
    return ids.extract(inode).mapped();
}

void
FlashFolder::run(const Work &work, gemflash::Tasks::Then then)
{
    drivePort.part().timeline().enter(*this, [&](gemflash::EventQueue &) {
        const gemflash::Tasks::Id task = system->tasks.open();
        system->tasks.whenEnded(task, std::move(then));
        work(task);
        system->tasks.close(task);
    });
}

void
FlashFolder::resetStats()
{
    FlashPart::resetStats();
    system->resetStats();
}

DrainState
FlashFolder::drain()
{
    return system->tasks.idle() ? DrainState::Drained : DrainState::Draining;
}

void
FlashFolder::serialize(CheckpointOut &cp) const
{
    warn_if(!_orphans.empty(),
            "%s: the program has a deleted file open, so this checkpoint "
            "cannot be restored",
            name());
    SavedNames names{{}, {}, lastId, _orphans.size()};
    const std::string copies = name() + ".files";
    SERIALIZE_SCALAR(copies);
    try {
        const Path into = Path(CheckpointIn::dir()) / copies;
        fs::remove_all(into);
        fs::create_directory(into);
        for (const auto &[path, file] : list(CheckpointIn::dir())) {
            names.paths.push_back(path);
            names.ids.push_back(find(inodeOf(file)).value_or(0));
            fs::create_directories((into / path).parent_path());
            gemflash::copySparse(root / path, into / path);
        }
    } catch (const fs::filesystem_error &error) {
        fatal("%s: cannot copy the files into the checkpoint: %s", name(),
              error.what());
    }
    flash::saveState(
        *this, cp, FolderCheckpoint,
        [&](gemflash::Archive &archive) { archive(names, *system); });
}

void
FlashFolder::loadState(CheckpointIn &cp)
{
    if (cp.sectionExists(name())) {
        FlashPart::loadState(cp);
    } else {
        initState();
    }
}

void
FlashFolder::unserialize(CheckpointIn &cp)
{
    SavedNames names;
    flash::restoreState(
        *this, cp, FolderCheckpoint,
        [&](gemflash::Archive &archive) { archive(names, *system); });
    fatal_if(names.orphans > 0,
             "%s: bad input: the program had a deleted file open, which gem5 "
             "cannot open again; take the checkpoint at another time",
             name());
    std::string copies;
    UNSERIALIZE_SCALAR(copies);
    const Listing now = list(cp.getCptDir());
    checkUnchanged(now, {names.paths.begin(), names.paths.end()},
                   Path(cp.getCptDir()) / copies);
    lastId = names.lastId;
    for (size_t at = 0; at < names.paths.size(); ++at) {
        if (names.ids[at] != 0) {
            ids[inodeOf(now.at(names.paths[at]))] = names.ids[at];
        }
    }
}

/** The user's files are never overwritten, so a difference is refused. */
void
FlashFolder::checkUnchanged(const Listing &now,
                            const std::set<std::string> &then,
                            const Path &copies) const
{
    const auto refuse = [&](const std::string &path, const char *change) {
        fatal("%s: bad input: %s %s since the checkpoint; make the folder's "
              "files those in %s",
              name(), (root / path).string(), change, copies.string());
    };
    for (const auto &[path, file] : now) {
        if (then.count(path) == 0) {
            refuse(path, "is new");
        }
    }
    for (const std::string &path : then) {
        if (now.count(path) == 0) {
            refuse(path, "has gone");
        } else if (!gemflash::sameBytes(root / path, copies / path)) {
            refuse(path, "has changed");
        }
    }
}

} // namespace gem5
