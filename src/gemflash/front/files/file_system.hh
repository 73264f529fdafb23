#pragma once

#include <optional>

#include "gemflash/core/settings.hh"
#include "gemflash/front/files/file_map.hh"

namespace gemflash
{

struct FileSettings : SettingGroup
{
    using SettingGroup::SettingGroup;

#include "gemflash/front/files/settings.def"
};

/** Some bytes of a file. */
struct FileSpan
{
    static constexpr uint64_t ToTheEnd = uint64_t(1) << 63;

    FileId file;
    uint64_t offset = 0;
    uint64_t bytes = ToTheEnd;

    uint64_t end() const { return offset + bytes; }
};

/**
 * Turns file operations into a drive's commands. It holds no data, names or
 * sizes. Each call adds its work to `task`, an open task of `tasks`.
 */
class FileSystem
{
  public:
    FileSystem(const FileSettings &given, BlockDevice &device);

    /** How many of the bytes, from the first, the drive has room for. */
    uint64_t room(FileSpan span) const;
    /** Allocates blocks for the span, which must fit. It writes nothing. */
    void allocate(FileSpan span);

    void read(FileSpan span, bool direct, Tasks::Id task);
    /** The span must fit on the drive; see room(). */
    void write(FileSpan span, bool direct, bool durable, Tasks::Id task);
    /** Makes one file durable, or all of them if `file` is empty. */
    void sync(std::optional<FileId> file, Tasks::Id task);
    /** Frees and trims the blocks that lie wholly within `span`. */
    void discard(FileSpan span, Tasks::Id task);
    /** Writes the span back, and drops it from the page cache. */
    void uncache(FileSpan span, Tasks::Id task);
    /** Discards all the blocks of a deleted file. */
    void remove(FileId file, Tasks::Id task);

    uint64_t capacityBytes() const { return blocks * blockBytes; }
    Readings readings() const;
    void resetStats();
    void setLog(Log *to);
    /** Call it only while no task is live. Load only into a new FileSystem. */
    void visit(Archive &archive);

    const FileSettings settings;
    Tasks tasks;

    struct Stats : StatGroup
    {
        Counter reads{this, "reads", "Calls that read"};
        Counter writes{this, "writes", "Calls that wrote"};
        Counter syncs{this, "syncs", "Calls of fsync and the like"};
        Counter bytesRead{this, "bytes_read", StatUnit::Byte,
                          "Given to the program"};
        Counter bytesWritten{this, "bytes_written", StatUnit::Byte,
                             "Taken from the program"};
        Counter noSpace{this, "no_space", "Calls refused with ENOSPC"};
        Counter waiting{this, "waiting", StatUnit::Picosecond,
                        "The calls' times, summed over threads"};
    } stats;

  private:
    PageRun blocksOf(FileSpan span) const;
    void transfer(Op op, FileSpan span, Tasks::Id task);
    void writeToCache(FileSpan span, Tasks::Id task);
    void useCache(FileId file, PageRun run, PageCache::Use how,
                  Tasks::Id task);
    void writeBack(FileSpan span, Tasks::Id task);
    Tasks::Id beforeFlush(Tasks::Id task);

    BlockDevice &drive;
    /**
     * A multiple of the drive's mapping unit, so no two files share a unit.
     */
    const uint64_t blockBytes;
    const uint64_t blocks;
    FileMap map;
    PageCache cache;
    /** Where each file's last cached read ended. */
    std::map<FileId, uint64_t> readEnds;
    Log *log = nullptr;
};

} // namespace gemflash
