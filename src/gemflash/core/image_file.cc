#include "gemflash/core/image_file.hh"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>

#include "gemflash/core/errors.hh"
#include "gemflash/core/random.hh"

namespace gemflash
{
namespace
{

struct Closer
{
    void operator()(FILE *file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Closer>;

/** How every file starts. Its layout is the same in all versions. */
struct Header
{
    explicit Header(const ImageFormat &kind)
    {
        std::string_view(kind.magic).copy(magic.data(), magic.size() - 1);
    }

    std::array<char, 20> magic{};
    uint32_t version = ArchiveVersion;
    /** Of the whole file, in bytes. */
    uint64_t length = 0;
    /** Of everything after the header. */
    uint64_t checksum = 0;
};
static_assert(sizeof(Header) == 40);

constexpr size_t FileBufferBytes = 1 << 16;

/** Sums the rest of the file by 64-bit words. A CRC would be too slow. */
uint64_t
checksumOf(FILE *file)
{
    uint64_t sum = 0;
    std::vector<uint64_t> words(1 << 16);
    while (const size_t got =
               std::fread(words.data(), 1, words.size() * 8, file)) {
        std::memset(reinterpret_cast<char *>(words.data()) + got, 0, -got % 8);
        for (size_t i = 0; i < divideUp(got, 8); ++i) {
            sum = (sum << 5 | sum >> 59) + scramble(words[i] + 1);
        }
    }
    return sum;
}

/** A failed write shows in the file's ferror(). */
class FileWriter : public Archive
{
  public:
    explicit FileWriter(FILE *opened) : file(opened)
    {
        buffer = {storage.data(), storage.data() + storage.size(), false};
    }

    bool loading() const override { return false; }

    void bytes(void *data, size_t size) override
    {
        flush();
        if (size > 0) {
            std::fwrite(data, 1, size, file);
        }
    }

    void flush()
    {
        std::fwrite(storage.data(), 1, buffer.next - storage.data(), file);
        buffer.next = storage.data();
    }

  private:
    FILE *file;
    std::vector<char> storage = std::vector<char>(FileBufferBytes);
};

class FileReader : public Archive
{
  public:
    /** Throws `error` if asked for more than the file holds. */
    FileReader(FILE *opened, uint32_t version, const InputError &error)
        : Archive(version), file(opened), tooShort(error)
    {
        refill();
    }

    bool loading() const override { return true; }

    void bytes(void *data, size_t size) override
    {
        const size_t buffered = std::min(size, buffer.left());
        char *rest =
            std::copy_n(buffer.next, buffered, static_cast<char *>(data));
        buffer.next += buffered;
        const size_t missing = size - buffered;
        if (missing > 0 && std::fread(rest, 1, missing, file) != missing) {
            throw InputError(tooShort);
        }
        if (buffer.left() == 0) {
            refill();
        }
    }

    bool atEnd() { return buffer.left() == 0 && std::fgetc(file) == EOF; }

  private:
    void refill()
    {
        const size_t got = std::fread(storage.data(), 1, storage.size(), file);
        buffer = {storage.data(), storage.data() + got, true};
    }

    FILE *file;
    const InputError &tooShort;
    std::vector<char> storage = std::vector<char>(FileBufferBytes);
};

bool
writeImage(FILE *file, const std::function<void(Archive &)> &visit,
           const ImageFormat &kind)
{
    Header header(kind);
    std::fwrite(&header, sizeof header, 1, file);
    FileWriter archive(file);
    visit(archive);
    archive.flush();
    if (std::fflush(file) != 0 || std::ferror(file)) {
        return false;
    }
    header.length = std::ftell(file);
    std::fseek(file, sizeof header, SEEK_SET);
    header.checksum = checksumOf(file);
    std::fseek(file, 0, SEEK_SET);
    std::fwrite(&header, sizeof header, 1, file);
    return std::fflush(file) == 0 && !std::ferror(file) &&
           fsync(fileno(file)) == 0;
}

/** Empty unless the file is of that kind, and this version could load it. */
std::optional<Header>
fittingHeader(FILE *file, const std::string &path, const ImageFormat &kind)
{
    Header header(kind);
    std::error_code unknown;
    if (file && std::fread(&header, sizeof header, 1, file) == 1 &&
        header.magic == Header(kind).magic && header.version > 0 &&
        header.version <= ArchiveVersion &&
        header.length == std::filesystem::file_size(path, unknown)) {
        return header;
    }
    return {};
}

InputError
unreadError(const std::string &path, const ImageFormat &kind)
{
    return InputError(format("%s: the %s could not be read in full",
                             path.c_str(), kind.shortName));
}

} // namespace

void
saveImage(const std::string &path, const std::function<void(Archive &)> &visit,
          const ImageFormat &kind)
{
    // One name, so that the next save replaces what a killed one left.
    const std::string partial = path + ".partial";
    const File file(std::fopen(partial.c_str(), "w+b"));
    if (!file || !writeImage(file.get(), visit, kind) ||
        std::rename(partial.c_str(), path.c_str()) != 0) {
        const std::string cause = std::strerror(errno);
        std::remove(partial.c_str());
        throw RunError(path + ": cannot save the " + kind.name + ": " + cause);
    }
}

void
peekImage(const std::string &path, const std::function<void(Archive &)> &visit,
          const ImageFormat &kind)
{
    const File file(std::fopen(path.c_str(), "rb"));
    if (const auto header = fittingHeader(file.get(), path, kind)) {
        const InputError unread = unreadError(path, kind);
        FileReader archive(file.get(), header->version, unread);
        visit(archive);
    }
}

bool
isWholeImage(const std::string &path)
{
    const File file(std::fopen(path.c_str(), "rb"));
    const auto header = fittingHeader(file.get(), path, DriveImage);
    return header && header->version == ArchiveVersion &&
           header->checksum == checksumOf(file.get());
}

void
loadImage(const std::string &path, const std::function<void(Archive &)> &visit,
          const ImageFormat &kind)
{
    const auto refuse = [&path](const std::string &cause) {
        throw InputError(path + ": " + cause);
    };
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) {
        refuse(
            format("cannot open the %s: %s", kind.name, std::strerror(errno)));
    }
    Header header(kind);
    header.magic = {};
    const bool hasHeader =
        std::fread(&header, 1, sizeof header, file.get()) == sizeof header;
    if (header.magic != Header(kind).magic) {
        refuse(
            format("this is not a gemflash %s; %s", kind.name, kind.origin));
    }
    if (hasHeader && header.version > ArchiveVersion) {
        refuse(format("the %s has version %u, but this gemflash reads "
                      "only up to %u; upgrade gemflash",
                      kind.shortName, header.version, ArchiveVersion));
    }
    std::error_code unknown;
    const uint64_t length = std::filesystem::file_size(path, unknown);
    if (!hasHeader || length < header.length) {
        refuse(format("the %s is truncated, at %lu bytes; copy or save it "
                      "again",
                      kind.shortName, length));
    }
    if (header.version == 0 || length != header.length ||
        checksumOf(file.get()) != header.checksum) {
        refuse(format("the %s is damaged, as its checksum shows; copy or save "
                      "it again",
                      kind.shortName));
    }
    std::fseek(file.get(), sizeof header, SEEK_SET);
    const InputError unread = unreadError(path, kind);
    FileReader archive(file.get(), header.version, unread);
    visit(archive);
    if (!archive.atEnd()) {
        throw InputError(unread);
    }
}

} // namespace gemflash
