#include "gemflash/front/nvme/disk_file.hh"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "gemflash/core/errors.hh"
#include "gemflash/core/random.hh"

namespace gemflash::nvme
{

namespace
{

constexpr uint64_t ChunkBytes = 1 << 18;

} // namespace

// Without O_NONBLOCK, opening a pipe would wait for its other end.
DiskFile::DiskFile(std::string name, bool forWriting)
    : path(std::move(name)), writable(forWriting),
      descriptor(open(path.c_str(),
                      (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK))
{
    if (descriptor < 0) {
        const char *cause = std::strerror(errno);
        throw InputError(format("%s: cannot open the disk image%s: %s",
                                path.c_str(), writable ? " for writing" : "",
                                cause));
    }
    if (const std::string problem = inspect(); !problem.empty()) {
        close(descriptor);
        throw InputError(path + ": " + problem);
    }
}

DiskFile::~DiskFile()
{
    close(descriptor);
}

std::string
DiskFile::inspect()
{
    struct stat facts = {};
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return "a disk image must be a regular file";
    }
    length = facts.st_size;
    if (flock(descriptor, (writable ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
        return "another drive is using the disk image, and one of the two "
               "would write to it; give each its own copy";
    }
    std::array<char, 4> magic{};
    if (pread(descriptor, magic.data(), magic.size(), 0) > 0 &&
        magic == std::array{'Q', 'F', 'I', '\xFB'}) {
        return "this is a qcow image; make a raw one with `qemu-img convert "
               "-O raw`";
    }
    return "";
}

void
DiskFile::fail(const char *action, const char *cause) const
{
    throw RunError(format("%s: cannot %s the disk image: %s", path.c_str(),
                          action, cause));
}

void
DiskFile::read(uint64_t offset, uint64_t bytes, uint8_t *into) const
{
    const uint64_t held =
        offset < length ? std::min(bytes, length - offset) : 0;
    for (uint64_t done = 0; done < held;) {
        const ssize_t got =
            pread(descriptor, into + done, held - done, off_t(offset + done));
        if (got <= 0) {
            fail("read", got == 0 ? "it has shrunk" : std::strerror(errno));
        }
        done += got;
    }
    std::fill(into + held, into + bytes, 0);
}

void
DiskFile::write(uint64_t offset, uint64_t bytes, const uint8_t *from)
{
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t put = pwrite(descriptor, from + done, bytes - done,
                                   off_t(offset + done));
        if (put <= 0) {
            fail("write", std::strerror(errno));
        }
        done += put;
    }
    length = std::max(length, offset + bytes);
}

void
DiskFile::zero(uint64_t offset, uint64_t bytes)
{
    const uint64_t end = std::min(offset + bytes, length);
    if (offset >= end ||
        fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  off_t(offset), off_t(end - offset)) == 0) {
        return;
    }
    // The filesystem cannot punch holes, so write zeros.
    const std::vector<uint8_t> zeros(ChunkBytes);
    for (; offset < end; offset += ChunkBytes) {
        write(offset, std::min(ChunkBytes, end - offset), zeros.data());
    }
}

uint64_t
DiskFile::checksum() const
{
    uint64_t sum = length;
    std::vector<uint64_t> words(ChunkBytes / sizeof(uint64_t));
    for (uint64_t offset = 0; offset < length; offset += ChunkBytes) {
        // Zeros add nothing to the sum, so holes need not be read.
        const off_t data = lseek(descriptor, off_t(offset), SEEK_DATA);
        if (data < 0 && errno == ENXIO) {
            break;
        }
        if (data > 0) {
            offset = data - data % ChunkBytes;
        }
        read(offset, ChunkBytes, reinterpret_cast<uint8_t *>(words.data()));
        for (size_t index = 0; index < words.size(); ++index) {
            if (words[index] != 0) {
                sum += scramble(words[index] + scramble(offset + index));
            }
        }
    }
    return sum;
}

} // namespace gemflash::nvme
