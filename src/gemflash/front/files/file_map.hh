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
 * Where each file's blocks lie on a drive. New blocks are the next free ones
 * after those last given, wrapping round at the end.
 */
class FileMap
{
  public:
    static constexpr PageRun WholeFile{0, uint64_t(1) << 62};

    explicit FileMap(uint64_t blocks);
    ~FileMap();

    uint64_t usedBlocks() const;
    /** Holes are left out. */
    FileExtents find(FileId file, PageRun blocks) const;
    /** The first of `blocks` for which there is no room, or their end. */
    uint64_t reach(FileId file, PageRun blocks) const;
    /** Fills the holes, for which there must be room; gives what is new. */
    FileExtents allocate(FileId file, PageRun blocks);
    /** Makes a hole. Its blocks are not free until they are released. */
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
