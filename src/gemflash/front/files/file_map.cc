#include "gemflash/front/files/file_map.hh"

#include <boost/icl/interval_map.hpp>
#include <boost/icl/interval_set.hpp>

namespace gemflash
{
namespace
{

auto
interval(PageRun run)
{
    return boost::icl::interval<uint64_t>::right_open(run.first, run.end);
}

} // namespace

struct FileMap::Tables
{
    /**
     * Maps a file's block numbers to (drive block - file block). Adjacent
     * blocks of one extent have equal values, so Boost merges them.
     */
    using Shifts = boost::icl::interval_map<uint64_t, uint64_t,
                                            boost::icl::partial_enricher>;

    std::map<FileId, Shifts> files;
    boost::icl::interval_set<uint64_t> free;
};

FileMap::FileMap(uint64_t blocks)
    : tables(new Tables), totalBlocks(blocks), freeBlocks(0)
{
    release({0, blocks});
}

FileMap::~FileMap() = default;

uint64_t
FileMap::usedBlocks() const
{
    return totalBlocks - freeBlocks;
}

FileExtents
FileMap::find(FileId file, PageRun blocks) const
{
    FileExtents found;
    const auto known = tables->files.find(file);
    if (known == tables->files.end() || blocks.first >= blocks.end) {
        return found;
    }
    auto [next, last] = known->second.equal_range(interval(blocks));
    for (; next != last; ++next) {
        const auto &[span, shift] = *next;
        const uint64_t first = std::max(span.lower(), blocks.first);
        const uint64_t end = std::min(span.upper(), blocks.end);
        found.push_back({first, {first + shift, end + shift}});
    }
    return found;
}

std::vector<PageRun>
FileMap::holes(FileId file, PageRun blocks) const
{
    FileExtents held = find(file, blocks);
    held.push_back({blocks.end, {}});
    std::vector<PageRun> found;
    uint64_t next = blocks.first;
    for (const FileExtent &extent : held) {
        if (next < extent.fileBlock) {
            found.push_back({next, extent.fileBlock});
        }
        next = extent.fileBlock + extent.onDrive.count();
    }
    return found;
}

uint64_t
FileMap::reach(FileId file, PageRun blocks) const
{
    uint64_t left = freeBlocks;
    for (const PageRun hole : holes(file, blocks)) {
        if (hole.count() > left) {
            return hole.first + left;
        }
        left -= hole.count();
    }
    return blocks.end;
}

FileExtents
FileMap::allocate(FileId file, PageRun blocks)
{
    FileExtents added;
    for (PageRun hole : holes(file, blocks)) {
        GEMFLASH_CHECK(hole.count() <= freeBlocks);
        while (hole.count() > 0) {
            auto gap =
                tables->free.lower_bound(interval({cursor, cursor + 1}));
            if (gap == tables->free.end()) {
                gap = tables->free.begin();
                cursor = 0;
            }
            const uint64_t first = std::max(gap->lower(), cursor);
            cursor = std::min(gap->upper(), first + hole.count());
            added.push_back({hole.first, {first, cursor}});
            place(file, added.back());
            hole.first += cursor - first;
        }
    }
    return added;
}

void
FileMap::place(FileId file, const FileExtent &extent)
{
    const uint64_t first = extent.fileBlock;
    tables->files[file].insert(
        std::pair(interval({first, first + extent.onDrive.count()}),
                  extent.onDrive.first - first));
    tables->free -= interval(extent.onDrive);
    freeBlocks -= extent.onDrive.count();
}

FileExtents
FileMap::cut(FileId file, PageRun blocks)
{
    FileExtents removed = find(file, blocks);
    if (!removed.empty() &&
        tables->files.at(file).erase(interval(blocks)).empty()) {
        tables->files.erase(file);
    }
    return removed;
}

void
FileMap::release(PageRun onDrive)
{
    tables->free += interval(onDrive);
    freeBlocks += onDrive.count();
}

void
FileMap::visit(Archive &archive)
{
    struct Row
    {
        FileId file;
        FileExtent extent;

        void visit(Archive &own)
        {
            own(file, extent.fileBlock, extent.onDrive.first,
                extent.onDrive.end);
        }
    };
    std::vector<Row> rows;
    for (const auto &known : tables->files) {
        for (const FileExtent &extent : find(known.first, WholeFile)) {
            rows.push_back({known.first, extent});
        }
    }
    archive(rows, cursor);
    if (archive.loading()) {
        GEMFLASH_CHECK(usedBlocks() == 0);
        for (const Row &row : rows) {
            place(row.file, row.extent);
        }
    }
}

} // namespace gemflash
