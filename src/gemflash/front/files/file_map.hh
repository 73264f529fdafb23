#pragma once

#include <memory>

#include "gemflash/front/page_cache.hh"

namespace gemflash
{

using FileId = uint64_t;

/** Consecutive blocks of a file that are consecutive on the drive too. */
struct FileExtent
{
    uint64_t fileBlock;
    PageRun onDrive;
};

using FileExtents = std::vector<FileExtent>;

/**
 * Maps each file's blocks to blocks of a drive. Allocation is next-fit: it
 * takes the free blocks after those it last gave, and wraps round at the end.
 */
class FileMap
{
  public:
    static constexpr PageRun WholeFile{0, uint64_t(1) << 62};

    explicit FileMap(uint64_t blocks);
    ~FileMap();

    uint64_t usedBlocks() const;
    /** The extents that hold these blocks of the file. Holes are left out. */
    FileExtents find(FileId file, PageRun blocks) const;
    /**
     * How far allocate() could get: the first of `blocks` for which the drive
     * has no room, or blocks.end if all fit.
     */
    uint64_t reach(FileId file, PageRun blocks) const;
    /** Fills the holes, which must fit. Returns the new extents. */
    FileExtents allocate(FileId file, PageRun blocks);
    /** Removes blocks from a file. They stay in use until release(). */
    FileExtents cut(FileId file, PageRun blocks);
    void release(PageRun onDrive);

    void visit(Archive &archive);

  private:
    /** Keeps Boost's interval containers, slow to compile, in one file. */
    struct Tables;

    std::vector<PageRun> holes(FileId file, PageRun blocks) const;
    void place(FileId file, const FileExtent &extent);

    std::unique_ptr<Tables> tables;
    uint64_t totalBlocks;
    uint64_t freeBlocks;
    uint64_t cursor = 0;
};

} // namespace gemflash
