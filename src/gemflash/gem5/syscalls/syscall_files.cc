// The calls on files' names, sizes and descriptors.

#include "gemflash/gem5/syscalls/syscall_table.hh"
#include "sim/system.hh"

namespace gem5::flash
{
namespace
{

using gemflash::Tasks;
using Path = FlashFolder::Path;

/** The flags of an open file that have one value on every ISA. */
constexpr int PortableFlags = O_ACCMODE | O_APPEND | O_NONBLOCK;

/** Every descriptor of every process that stands for a named file. */
std::vector<FileFDEntry *>
openFiles(const GuestCall &call)
{
    std::set<FDArray *> tables;
    for (ThreadContext *thread : call.process.system->threads) {
        tables.insert(thread->getProcessPtr()->fds.get());
    }
    std::vector<FileFDEntry *> found;
    for (FDArray *table : tables) {
        for (int fd = 0; fd < table->getSize(); ++fd) {
            if (auto *entry =
                    dynamic_cast<FileFDEntry *>((*table)[fd].get())) {
                found.push_back(entry);
            }
        }
    }
    return found;
}

Path
presentPath(const FileFDEntry &entry)
{
    std::error_code unknown;
    return std::filesystem::read_symlink(
        "/proc/self/fd/" + std::to_string(entry.getSimFD()), unknown);
}

/**
 * Keeps a descriptor's file name current. gem5 finds the file by that name in
 * openat and on a restore.
 */
void
updateName(const GuestCall &call, FileFDEntry &entry)
{
    const HostFile file = call.file(entry);
    const Path path = presentPath(entry);
    if (file.folder) {
        entry.setFileName(path);
    } else if (S_ISDIR(file.status.st_mode) && call.folderHolding(path)) {
        // gem5's openat adds no slash after the folder's name.
        entry.setFileName(path / "");
    }
}

void
discardFrom(GuestCall &call, const HostFile &file, uint64_t offset)
{
    call.showInMaps(file, {file.id, offset});
    if (file.folder) {
        call.tidy(*file.folder, [&](Tasks::Id task) {
            file.folder->files().discard({file.id, offset}, task);
        });
    }
}

/** Trims the files that have no name left, and that nobody has open. */
void
reap(GuestCall &call)
{
    for (FlashFolder *folder : call.kernel.params().folders) {
        std::set<FlashFolder::Inode> closed = folder->orphans();
        if (closed.empty()) {
            continue;
        }
        for (const FileFDEntry *entry : openFiles(call)) {
            if (struct stat file; fstat(entry->getSimFD(), &file) == 0) {
                closed.erase(FlashFolder::inodeOf(file));
            }
        }
        for (const FlashFolder::Inode &inode : closed) {
            call.tidy(*folder, [&](Tasks::Id task) {
                folder->files().remove(folder->forget(inode), task);
            });
        }
    }
}

std::optional<HostFile>
fileAt(const GuestCall &call, const Path &path)
{
    struct stat status;
    return lstat(path.c_str(), &status) == 0 ? std::optional(call.file(status))
                                             : std::nullopt;
}

/** Call it after a name is removed. `before` is the file as it was then. */
void
lostName(GuestCall &call, const std::optional<HostFile> &before)
{
    if (before && before->folder && before->status.st_nlink == 1) {
        before->folder->orphan(FlashFolder::inodeOf(before->status));
        reap(call);
    }
}

/** Each folder acts as its own file system, so crossing one gives EXDEV. */
void
requireOneDrive(const GuestCall &call, const Path &from, const Path &to)
{
    require(call.folderHolding(from) == call.folderHolding(to), EXDEV);
}

int
duplicate(GuestCall &call, const HBFDEntry &entry, int fd, bool closeOnExec)
{
    const auto copy = std::static_pointer_cast<HBFDEntry>(entry.clone());
    copy->setSimFD(checked(dup(entry.getSimFD())));
    copy->setCOE(closeOnExec);
    call.process.fds->closeFDEntry(fd);
    call.process.fds->setFDEntry(fd, copy);
    return fd;
}

int
withDirectMark(int flags, bool direct)
{
    return (flags & ~DirectMark) | (direct ? DirectMark : 0);
}

} // namespace

Reply
openFile(GuestCall &call, int folderFd, Addr path, int flags, uint64_t mode)
{
    call.freeDescriptor();
    const std::string name = call.text(path);
    if (const Reply device = openDevice(call, name)) {
        return device;
    }
    if (Path(name).is_absolute()) {
        folderFd = AT_FDCWD;
    }
    // The host needs neither to bypass its own cache nor to wait for its disk.
    const int64_t fd = call.passOn(
        Call::Openat, {uint64_t(folderFd), path,
                       uint64_t(flags & ~(call.abi.direct | O_SYNC)), mode});
    auto *entry =
        fd < 0 ? nullptr
               : dynamic_cast<FileFDEntry *>((*call.process.fds)[fd].get());
    if (!entry) {
        return fd;
    }
    const HostFile opened = call.file(*entry);
    FlashFolder *folder = call.folderHolding(presentPath(*entry));
    if (folder && !opened.folder && S_ISREG(opened.status.st_mode) &&
        !folder->adopt(opened.status)) {
        call.process.fds->closeFDEntry(fd);
        return -ENOSPC;
    }
    // A restore opens the file again, with the flags that are kept here.
    const int kept = entry->getFlags() & ~(O_CREAT | O_EXCL | O_TRUNC);
    entry->setFlags(
        withDirectMark(kept | (flags & O_SYNC), flags & call.abi.direct));
    updateName(call, *entry);
    if (flags & O_TRUNC) {
        discardFrom(call, opened, opened.status.st_size);
    }
    return fd;
}

Reply
truncatePath(GuestCall &call)
{
    const Path path = call.hostPath(AT_FDCWD, call.args[0]);
    const int64_t result = call.passOn();
    if (struct stat status; result == 0 && stat(path.c_str(), &status) == 0) {
        discardFrom(call, call.file(status), status.st_size);
    }
    return result;
}

Reply
truncateFile(GuestCall &call)
{
    const HostFile file = call.file(*call.descriptor(call.args[0]));
    const int64_t result = call.passOn();
    if (result == 0) {
        discardFrom(call, file, call.args[1]);
    }
    return result;
}

Reply
unlinkFile(GuestCall &call, int folderFd, Addr path)
{
    const auto victim = fileAt(call, call.hostPath(folderFd, path));
    const int64_t result = call.passOn();
    if (result == 0) {
        lostName(call, victim);
    }
    return result;
}

Reply
renameFile(GuestCall &call, int fromFd, Addr from, int toFd, Addr to,
           uint64_t flags)
{
    const Path source = call.hostPath(fromFd, from);
    const Path target = call.hostPath(toFd, to);
    const auto victim = fileAt(call, target);
    requireOneDrive(call, source, target);
    require(flags == 0 || flags == RENAME_NOREPLACE, EINVAL);
    require(flags == 0 || !victim, EEXIST);
    const int64_t result = call.passOn(
        Call::Renameat, {uint64_t(fromFd), from, uint64_t(toFd), to});
    if (result == 0 && source != target && call.folderHolding(target)) {
        lostName(call, victim);
        for (FileFDEntry *entry : openFiles(call)) {
            if (entry->getSimFD() > STDERR_FILENO) {
                updateName(call, *entry);
            }
        }
    }
    return result;
}

Reply
linkFile(GuestCall &call, int fromFd, Addr from, int toFd, Addr to, int flags)
{
    const Path source = call.hostPath(fromFd, from);
    const Path target = call.hostPath(toFd, to);
    requireOneDrive(call, source, target);
    require((flags & ~AT_SYMLINK_FOLLOW) == 0, EINVAL);
    return checked(
        linkat(AT_FDCWD, source.c_str(), AT_FDCWD, target.c_str(), flags));
}

/** glibc's fstat is this call, and gem5 would look for the file by name. */
Reply
statAt(GuestCall &call)
{
    if (int(call.args[0]) == AT_FDCWD || !(call.args[3] & AT_EMPTY_PATH) ||
        !call.text(call.args[1]).empty()) {
        return std::nullopt;
    }
    return call.passOn(Call::Fstat, {call.args[0], call.args[2]});
}

Reply
closeFiles(GuestCall &call)
{
    const int64_t result = call.passOn();
    reap(call);
    return result;
}

/** gem5's own dup2 gives the lowest free descriptor, whichever was asked. */
Reply
duplicateTo(GuestCall &call, bool closeOnExec)
{
    const auto entry = call.descriptor(call.args[0]);
    const int fd = int(call.args[1]);
    require(fd >= 0 && fd < call.process.fds->getSize(), EBADF);
    if (fd != int(call.args[0])) {
        duplicate(call, *entry, fd, closeOnExec);
        reap(call);
    }
    return fd;
}

Reply
control(GuestCall &call)
{
    const auto entry = call.descriptor(call.args[0]);
    const int command = int(call.args[1]), value = int(call.args[2]);
    const int flags = entry->getFlags();
    switch (command) {
        case F_DUPFD:
        case F_DUPFD_CLOEXEC:
            require(value >= 0 && value < call.process.fds->getSize(), EINVAL);
            return duplicate(call, *entry, call.freeDescriptor(value),
                             command == F_DUPFD_CLOEXEC);
        case F_GETFL:
            return (checked(fcntl(entry->getSimFD(), F_GETFL)) &
                    PortableFlags) |
                   (flags & O_SYNC) |
                   (flags & DirectMark ? call.abi.direct : 0);
        case F_SETFL:
            checked(fcntl(entry->getSimFD(), F_SETFL, value & PortableFlags));
            entry->setFlags(
                withDirectMark((flags & ~O_APPEND) | (value & O_APPEND),
                               value & call.abi.direct));
            return 0;
        case F_GETLK:
        case F_OFD_GETLK: {
            const int16_t type = F_UNLCK;
            call.write(call.args[2], &type, sizeof type);
            return 0;
        }
        case F_SETLK:
        case F_SETLKW:
        case F_OFD_SETLK:
        case F_OFD_SETLKW:
            return 0;
        default:
            return std::nullopt;
    }
}

} // namespace gem5::flash
