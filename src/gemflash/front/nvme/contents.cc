#include "gemflash/front/nvme/contents.hh"

#include <boost/icl/interval_set.hpp>

#include "gemflash/core/settings.hh"
#include "gemflash/front/nvme/disk_file.hh"

namespace gemflash::nvme
{

struct Contents::Image
{
    using Range = boost::icl::right_open_interval<uint64_t>;

    Image(const std::string &path, bool writeThrough, uint64_t room)
        : file(path, writeThrough),
          showing(Range(0, writeThrough ? room : file.size()))
    {}

    DiskFile file;
    /** The bytes that come from the file. The store has the others. */
    boost::icl::interval_set<uint64_t, std::less, Range> showing;
};

Contents::Contents() = default;
Contents::~Contents() = default;

void
Contents::useImage(const std::string &path, bool writeThrough, uint64_t room)
{
    auto opened = std::make_unique<Image>(path, writeThrough, room);
    if (opened->file.size() > room) {
        throw InputError(format(
            "%s: the disk image has %s, but the drive's first namespace "
            "holds only %s; use a larger drive",
            path.c_str(), sizeText(opened->file.size()).c_str(),
            sizeText(room).c_str()));
    }
    image = std::move(opened);
    store = {};
}

void
Contents::read(uint64_t offset, uint64_t bytes, uint8_t *into) const
{
    store.read(offset, bytes, into);
    if (!image) {
        return;
    }
    const Image::Range wanted(offset, offset + bytes);
    for (auto [next, end] = image->showing.equal_range(wanted); next != end;
         ++next) {
        const Image::Range part = *next & wanted;
        image->file.read(part.lower(), part.upper() - part.lower(),
                         into + (part.lower() - offset));
    }
}

bool
Contents::writesThrough(uint64_t offset) const
{
    return image && image->file.writable &&
           boost::icl::contains(image->showing, offset);
}

void
Contents::hide(uint64_t offset, uint64_t bytes)
{
    if (image) {
        image->showing -= Image::Range(offset, offset + bytes);
    }
}

void
Contents::write(uint64_t offset, uint64_t bytes, const uint8_t *from)
{
    if (writesThrough(offset)) {
        image->file.write(offset, bytes, from);
    } else {
        store.write(offset, bytes, from);
        hide(offset, bytes);
    }
}

void
Contents::zero(uint64_t offset, uint64_t bytes)
{
    if (writesThrough(offset)) {
        image->file.zero(offset, bytes);
    } else {
        store.zero(offset, bytes);
        hide(offset, bytes);
    }
}

void
Contents::checkImage(Archive &archive, const std::string &checkpoint) const
{
    const uint64_t ours = image ? image->file.checksum() : 0;
    uint64_t checksum = ours;
    std::string path = image ? image->file.path : "";
    archive(path, checksum);
    if (!image && !path.empty()) {
        throw InputError(format("%s: the drive had the disk image %s when the "
                                "checkpoint was taken; give it again",
                                checkpoint.c_str(), path.c_str()));
    }
    if (image && path.empty()) {
        throw InputError(format("%s: the drive had no disk image when the "
                                "checkpoint was taken; leave out %s",
                                checkpoint.c_str(), image->file.path.c_str()));
    }
    if (checksum != ours) {
        throw InputError(format(
            "%s: the disk image has changed since the checkpoint %s was "
            "taken; use a copy from then, or take a new checkpoint",
            image->file.path.c_str(), checkpoint.c_str()));
    }
}

void
Contents::visit(Archive &archive, const std::string &checkpoint)
{
    checkImage(archive, checkpoint);
    if (image) {
        bool wroteThrough = image->file.writable;
        std::vector<std::array<uint64_t, 2>> ranges;
        for (const Image::Range &range : image->showing) {
            ranges.push_back({range.lower(), range.upper()});
        }
        archive(wroteThrough, ranges);
        if (image->file.writable && !wroteThrough) {
            throw InputError(format(
                "%s: the checkpoint holds writes that %s lacks, so it cannot "
                "be restored with write-through; use copy-on-write",
                checkpoint.c_str(), image->file.path.c_str()));
        }
        image->showing.clear();
        for (const auto &[lower, upper] : ranges) {
            image->showing += Image::Range(lower, upper);
        }
    }
    store.visit(archive);
}

} // namespace gemflash::nvme
