// The calls that move a file's bytes, or make them durable.

#include <sys/uio.h>

#include <climits>

#include "gemflash/gem5/syscalls/syscall_table.hh"

namespace gem5::flash
{
namespace
{

using gemflash::FileSpan;
using gemflash::Tasks;

/** The most bytes that Linux moves in one call. */
constexpr uint64_t MostBytes = 0x7FFFF000;

/** The program's buffers, as one run of bytes. */
class Buffers
{
  public:
    Buffers(const GuestCall &from, bool vectored) : call(from)
    {
        if (vectored) {
            require(call.args[2] <= IOV_MAX, EINVAL);
            pieces.resize(call.args[2]);
            call.read(call.args[1], pieces.data(),
                      pieces.size() * sizeof(Piece));
        } else {
            pieces.push_back({call.args[1], call.args[2]});
        }
        for (const Piece &piece : pieces) {
            require(int64_t(piece.bytes) >= 0, EINVAL);
            total = std::min(MostBytes, total + piece.bytes);
        }
    }

    uint64_t size() const { return total; }

    /** Keeps the first `bytes`, which must be in the program's memory. */
    void limitTo(uint64_t bytes)
    {
        total = 0;
        for (Piece &piece : pieces) {
            piece.bytes = std::min(piece.bytes, bytes - total);
            call.checkMemory(piece.address, piece.bytes);
            total += piece.bytes;
        }
    }

    std::vector<uint8_t> gather() const
    {
        std::vector<uint8_t> data(total);
        uint8_t *next = data.data();
        for (const Piece &piece : pieces) {
            call.read(piece.address, next, piece.bytes);
            next += piece.bytes;
        }
        return data;
    }

    void scatter(const std::vector<uint8_t> &data)
    {
        limitTo(data.size());
        const uint8_t *next = data.data();
        for (const Piece &piece : pieces) {
            call.write(piece.address, next, piece.bytes);
            next += piece.bytes;
        }
    }

  private:
    /** The program's struct iovec. */
    struct Piece
    {
        Addr address;
        uint64_t bytes;
    };

    const GuestCall &call;
    std::vector<Piece> pieces;
    uint64_t total = 0;
};

void
requireRoom(bool fits, FlashFolder &folder)
{
    folder.files().stats.noSpace += !fits;
    require(fits, ENOSPC);
}

uint64_t
readInto(Buffers &buffers, int fd, const HostFile &file, uint64_t offset)
{
    const auto size = uint64_t(file.status.st_size);
    // Files of /proc give no size.
    const bool sized = file.folder || size > 0;
    std::vector<uint8_t> data(std::min(
        buffers.size(), sized ? size - std::min(size, offset) : MostBytes));
    data.resize(checked(pread(fd, data.data(), data.size(), offset)));
    buffers.scatter(data);
    return data.size();
}

uint64_t
writeFrom(Buffers &buffers, int fd, const HostFile &file, uint64_t offset)
{
    uint64_t bytes = buffers.size();
    if (file.folder && bytes > 0) {
        bytes = file.folder->files().room({file.id, offset, bytes});
        requireRoom(bytes > 0, *file.folder);
    }
    buffers.limitTo(bytes);
    return checked(pwrite(fd, buffers.gather().data(), bytes, offset));
}

void
syncFolder(GuestCall &call, FlashFolder &folder,
           std::optional<gemflash::FileId> file)
{
    call.moveData(folder,
                  [&](Tasks::Id task) { folder.files().sync(file, task); });
}

/**
 * Leaves a transfer on a pipe, terminal or device to gem5. A form of the call
 * that gem5 lacks fails with ESPIPE.
 */
Reply
transferElsewhere(GuestCall &call)
{
    require(call.emulated(), ESPIPE);
    return std::nullopt;
}

} // namespace

Reply
transfer(GuestCall &call, const Transfer &how)
{
    const auto entry = call.descriptor(call.args[0]);
    const int fd = entry->getSimFD();
    const int flags = entry->getFlags();
    require(!(flags & DeviceMarks), EINVAL);
    const HostFile file = call.file(*entry);
    if (!S_ISREG(file.status.st_mode)) {
        return transferElsewhere(call);
    }
    const int hostFlags = checked(fcntl(fd, F_GETFL));
    require((hostFlags & O_ACCMODE) != (how.writes ? O_RDONLY : O_WRONLY),
            EBADF);
    require(!(how.flags & ~(RWF_HIPRI | RWF_DSYNC | RWF_SYNC | RWF_APPEND)),
            EOPNOTSUPP);
    Buffers buffers(call, how.vectored);
    int64_t offset = how.offset ? *how.offset : lseek(fd, 0, SEEK_CUR);
    require(offset >= 0 && buffers.size() <= uint64_t(INT64_MAX - offset),
            EINVAL);
    if (how.writes && (hostFlags & O_APPEND || how.flags & RWF_APPEND)) {
        offset = file.status.st_size;
    }
    const bool direct = file.folder && flags & DirectMark;
    const bool atTheEnd = !how.writes && offset >= file.status.st_size;
    require(!direct || atTheEnd ||
                (offset | buffers.size()) % gemflash::SectorBytes == 0,
            EINVAL);

    const FileSpan moved{
        file.id, uint64_t(offset),
        (how.writes ? writeFrom : readInto)(buffers, fd, file, offset)};
    if (!how.offset && moved.bytes > 0) {
        lseek(fd, moved.end(), SEEK_SET);
    }
    if (how.writes && call.kernel.sharedMaps.shows(file.key())) {
        call.showInMaps(file, moved, buffers.gather().data());
    }
    if (file.folder && moved.bytes > 0) {
        const bool durable =
            flags & O_DSYNC || how.flags & (RWF_DSYNC | RWF_SYNC);
        call.moveData(*file.folder, [&](Tasks::Id task) {
            if (how.writes) {
                file.folder->files().write(moved, direct, durable, task);
            } else {
                file.folder->files().read(moved, direct, task);
            }
        });
    }
    return moved.bytes;
}

Reply
syncFile(GuestCall &call)
{
    const HostFile file = call.file(*call.descriptor(call.args[0]));
    require(S_ISREG(file.status.st_mode) || S_ISDIR(file.status.st_mode),
            EINVAL);
    if (file.folder) {
        syncFolder(call, *file.folder, file.id);
    }
    return 0;
}

Reply
syncFileSystem(GuestCall &call)
{
    const auto entry = call.descriptor(call.args[0]);
    FlashFolder *folder = call.file(*entry).folder;
    if (const auto *named = dynamic_cast<FileFDEntry *>(entry.get());
        named && !folder) {
        folder = call.folderHolding(named->getFileName());
    }
    if (folder) {
        syncFolder(call, *folder, std::nullopt);
    }
    return 0;
}

Reply
syncAll(GuestCall &call)
{
    for (FlashFolder *folder : call.kernel.params().folders) {
        syncFolder(call, *folder, std::nullopt);
    }
    return 0;
}

Reply
allocate(GuestCall &call)
{
    const HostFile file = call.file(*call.descriptor(call.args[0]));
    const int mode = int(call.args[1]) & ~FALLOC_FL_KEEP_SIZE;
    const FileSpan span{file.id, call.args[2], call.args[3]};
    if (!file.folder) {
        // Any mode but 0 may change bytes.
        require(mode == 0 || !call.kernel.sharedMaps.shows(file.key()),
                EOPNOTSUPP);
        return std::nullopt;
    }
    gemflash::FileSystem &files = file.folder->files();
    require(mode == 0 || mode == FALLOC_FL_PUNCH_HOLE, EOPNOTSUPP);
    require(int64_t(span.offset) >= 0 && int64_t(span.bytes) > 0, EINVAL);
    require(int64_t(span.end()) > 0, EFBIG);
    requireRoom(mode != 0 || files.room(span) == span.bytes, *file.folder);
    const int64_t result = call.passOn();
    if (result == 0 && mode == 0) {
        files.allocate(span);
    } else if (result == 0) {
        call.showInMaps(file, span);
        call.tidy(*file.folder,
                  [&](Tasks::Id task) { files.discard(span, task); });
    }
    return result;
}

Reply
advise(GuestCall &call)
{
    const HostFile file = call.file(*call.descriptor(call.args[0]));
    const auto offset = int64_t(call.args[1]), bytes = int64_t(call.args[2]);
    require(offset >= 0 && bytes >= 0, EINVAL);
    if (file.folder && int(call.args[3]) == POSIX_FADV_DONTNEED) {
        const FileSpan span{file.id, uint64_t(offset),
                            bytes > 0 ? bytes : FileSpan::ToTheEnd};
        call.tidy(*file.folder, [&](Tasks::Id task) {
            file.folder->files().uncache(span, task);
        });
    }
    return 0;
}

/**
 * Refuses sendfile on a drive's files, and on mapped ones. Programs then fall
 * back on read and write, which the drive times and the mappings show.
 */
Reply
sendFile(GuestCall &call)
{
    for (const uint64_t fd : {call.args[0], call.args[1]}) {
        const HostFile file = call.file(*call.descriptor(fd));
        require(!file.folder && !call.kernel.sharedMaps.shows(file.key()),
                EINVAL);
    }
    return std::nullopt;
}

} // namespace gem5::flash
