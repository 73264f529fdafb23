#include "gemflash/front/files/sparse_copy.hh"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>

namespace gemflash
{
namespace
{

namespace fs = std::filesystem;

class OpenFile
{
  public:
    OpenFile(fs::path file, int flags)
        : path(std::move(file)), fd(open(path.c_str(), flags, 0600))
    {
        check(fd >= 0);
    }

    OpenFile(const OpenFile &) = delete;
    OpenFile &operator=(const OpenFile &) = delete;
    ~OpenFile() { close(fd); }

    /** The next offset from `offset` on that is in no hole, or -1. */
    off_t nextData(off_t offset) const
    {
        const off_t found = lseek(fd, offset, SEEK_DATA);
        check(found >= 0 || errno == ENXIO);
        return found;
    }

    std::string read(off_t offset) const
    {
        std::string chunk(ChunkBytes, 0);
        const ssize_t got = pread(fd, chunk.data(), chunk.size(), offset);
        check(got >= 0);
        chunk.resize(got);
        return chunk;
    }

    void write(off_t offset, const std::string &chunk) const
    {
        // A short write sets no errno.
        errno = ENOSPC;
        check(pwrite(fd, chunk.data(), chunk.size(), offset) ==
              ssize_t(chunk.size()));
    }

    static constexpr off_t ChunkBytes = 1 << 16;

  private:
    void check(bool succeeded) const
    {
        if (!succeeded) {
            const std::error_code cause(errno, std::generic_category());
            throw fs::filesystem_error("cannot use", path, cause);
        }
    }

    fs::path path;
    int fd;
};

/** Whatever `one` holds outside its holes, `other` holds too. */
bool
covers(const OpenFile &one, const OpenFile &other)
{
    for (off_t at = one.nextData(0); at >= 0;
         at = one.nextData(at + OpenFile::ChunkBytes)) {
        if (one.read(at) != other.read(at)) {
            return false;
        }
    }
    return true;
}

} // namespace

void
copySparse(const fs::path &from, const fs::path &to)
{
    const OpenFile source(from, O_RDONLY);
    const OpenFile target(to, O_WRONLY | O_CREAT | O_TRUNC);
    for (off_t at = source.nextData(0); at >= 0;
         at = source.nextData(at + OpenFile::ChunkBytes)) {
        target.write(at, source.read(at));
    }
    fs::resize_file(to, fs::file_size(from));
    fs::permissions(to, fs::status(from).permissions());
}

bool
sameBytes(const fs::path &one, const fs::path &other)
{
    try {
        const OpenFile first(one, O_RDONLY);
        const OpenFile second(other, O_RDONLY);
        return fs::file_size(one) == fs::file_size(other) &&
               covers(first, second) && covers(second, first);
    } catch (const fs::filesystem_error &) {
        return false;
    }
}

} // namespace gemflash
