#include "gemflash/core/image_file.hh"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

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

struct Header
{
    explicit Header(const ImageFormat &kind) : version(kind.version)
    {
        std::string_view(kind.magic).copy(magic.data(), magic.size() - 1);
    }

    std::array<char, 20> magic{};
    uint32_t version;
    uint64_t length = 0;
    uint64_t checksum = 0;
};

/** Of the rest of the file, by 64-bit words: a CRC would be the bottleneck. */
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

class FileArchive : public Archive
{
  public:
    FileArchive(FILE *opened, bool load) : file(opened), reads(load) {}

    bool loading() const override { return reads; }

    void bytes(void *data, size_t size) override
    {
        if (size > 0) {
            whole &= size == (reads ? std::fread(data, 1, size, file)
                                    : std::fwrite(data, 1, size, file));
            length += size;
        }
    }

    bool whole = true;
    uint64_t length = 0;

  private:
    FILE *file;
    bool reads;
};

bool
writeImage(FILE *file, const std::function<void(Archive &)> &visit,
           const ImageFormat &kind)
{
    Header header(kind);
    FileArchive archive(file, false);
    archive(header);
    visit(archive);
    header.length = archive.length;
    std::fseek(file, sizeof header, SEEK_SET);
    header.checksum = checksumOf(file);
    std::fseek(file, 0, SEEK_SET);
    archive(header);
    return archive.whole && std::fflush(file) == 0 && !std::ferror(file) &&
           fsync(fileno(file)) == 0;
}

} // namespace

void
saveImage(const std::string &path, const std::function<void(Archive &)> &visit,
          const ImageFormat &kind)
{
    const std::string partial =
        format("%s.%d.partial", path.c_str(), getpid());
    const File file(std::fopen(partial.c_str(), "w+b"));
    if (!file || !writeImage(file.get(), visit, kind) ||
        std::rename(partial.c_str(), path.c_str()) != 0) {
        const std::string cause = std::strerror(errno);
        std::remove(partial.c_str());
        throw RunError(path + ": cannot save the " + kind.name + ": " + cause);
    }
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
    FileArchive archive(file.get(), true);
    archive(header);
    if (header.magic != Header(kind).magic) {
        refuse(
            format("this is not a gemflash %s; %s", kind.name, kind.origin));
    }
    if (archive.whole && header.version > kind.version) {
        refuse(format("the %s has version %u, but this gemflash reads "
                      "only up to %u; upgrade gemflash",
                      kind.shortName, header.version, kind.version));
    }
    std::error_code unknown;
    const uint64_t length = std::filesystem::file_size(path, unknown);
    if (!archive.whole || length < header.length) {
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
    visit(archive);
    if (!archive.whole || archive.length != header.length) {
        refuse(format("the %s could not be read in full", kind.shortName));
    }
}

} // namespace gemflash
