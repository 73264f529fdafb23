#include "gemflash/front/files/file_system.hh"

#include <algorithm>
#include <utility>

namespace gemflash
{
namespace
{

using Use = PageCache::Use;

uint64_t
blockBytesOf(const BlockDevice &drive)
{
    constexpr uint64_t Least = 4096;
    const uint64_t unit = uint64_t(drive.unitSectors()) * SectorBytes;
    return divideUp(Least, unit) * unit;
}

PageCache::Shape
shapeOf(const FileSettings &settings, uint64_t blockBytes)
{
    const auto check = [blockBytes](const char *key, uint64_t bytes) {
        if (bytes > 0 && bytes < blockBytes) {
            refuseSetting(key, sizeText(bytes) +
                                   " is less than a block of this drive's "
                                   "files; use at least " +
                                   sizeText(blockBytes));
        }
    };
    check("files.page_cache", settings.page_cache);
    check("files.max_request", settings.max_request);
    const uint64_t pages = settings.page_cache / blockBytes;
    return {blockBytes, pages, uint64_t(double(pages) * settings.dirty_share),
            settings.max_request / blockBytes, "files.page_cache"};
}

} // namespace

FileSystem::FileSystem(const FileSettings &given, BlockDevice &device)
    : settings(given), tasks(device), drive(device),
      blockBytes(blockBytesOf(device)),
      blocks(device.capacitySectors() * SectorBytes / blockBytes), map(blocks),
      cache(tasks, shapeOf(given, blockBytes))
{
    refuseZones(device, "the folder's file system");
    stats.derive("used_bytes", StatUnit::Byte, "In the files' blocks",
                 [this] { return double(map.usedBlocks() * blockBytes); });
}

PageRun
FileSystem::blocksOf(FileSpan span) const
{
    const uint64_t first = span.offset / blockBytes;
    return {first,
            span.bytes == 0 ? first : (span.end() - 1) / blockBytes + 1};
}

uint64_t
FileSystem::room(FileSpan span) const
{
    const uint64_t end = map.reach(span.file, blocksOf(span)) * blockBytes;
    return std::clamp(end, span.offset, span.end()) - span.offset;
}

void
FileSystem::allocate(FileSpan span)
{
    map.allocate(span.file, blocksOf(span));
}

void
FileSystem::read(FileSpan span, bool direct, Tasks::Id task)
{
    GEMFLASH_LOG(log, "file %lu: read %lu bytes at %lu", span.file, span.bytes,
                 span.offset);
    ++stats.reads;
    stats.bytesRead += span.bytes;
    if (direct || settings.page_cache == 0) {
        const Tasks::Id clean = tasks.step(task, [this, span, task](bool) {
            transfer(Op::Read, span, task);
        });
        writeBack(span, clean);
        tasks.close(clean);
        return;
    }
    const PageRun run = blocksOf(span);
    useCache(span.file, run, Use::Read, task);
    const bool sequential =
        std::exchange(readEnds[span.file], span.end()) == span.offset;
    // Read ahead at most a quarter of the cache. More would evict pages before
    // the reader came to them.
    const uint64_t window = divideUp(
        std::min(settings.read_ahead, settings.page_cache / 4), blockBytes);
    if (sequential && window > 0) {
        // Whole windows, so that small reads still make large commands.
        const uint64_t end = (divideUp(run.end, window) + 1) * window;
        useCache(span.file, {run.end, end}, Use::Prefetch, Tasks::None);
    }
}

void
FileSystem::write(FileSpan span, bool direct, bool durable, Tasks::Id task)
{
    GEMFLASH_LOG(log, "file %lu: write %lu bytes at %lu", span.file,
                 span.bytes, span.offset);
    ++stats.writes;
    stats.bytesWritten += span.bytes;
    const Tasks::Id written = durable ? beforeFlush(task) : task;
    if (direct || settings.page_cache == 0) {
        allocate(span);
        const Tasks::Id clean =
            tasks.step(written, [this, span, written](bool) {
                transfer(Op::Write, span, written);
            });
        uncache(span, clean);
        tasks.close(clean);
    } else {
        writeToCache(span, written);
        if (durable) {
            writeBack(span, written);
        }
    }
    if (durable) {
        tasks.close(written);
    }
}

void
FileSystem::writeToCache(FileSpan span, Tasks::Id task)
{
    // Only a block that exists and is written in part has to be read first.
    const auto keepsOldBytes = [&](uint64_t block) {
        return (span.offset > block * blockBytes ||
                span.end() < (block + 1) * blockBytes) &&
               !map.find(span.file, {block, block + 1}).empty();
    };
    const PageRun run = blocksOf(span);
    PageRun whole = run;
    whole.first += keepsOldBytes(run.first);
    whole.end -= whole.count() > 0 && keepsOldBytes(run.end - 1);
    allocate(span);
    useCache(span.file, {run.first, whole.first}, Use::Modify, task);
    useCache(span.file, whole, Use::Overwrite, task);
    useCache(span.file, {whole.end, run.end}, Use::Modify, task);
}

/** Reads or writes the sectors that hold `span`, bypassing the cache. */
void
FileSystem::transfer(Op op, FileSpan span, Tasks::Id task)
{
    const uint64_t perBlock = blockBytes / SectorBytes;
    const uint64_t longest = settings.max_request / blockBytes * perBlock;
    for (const auto &[fileBlock, onDrive] :
         map.find(span.file, blocksOf(span))) {
        const uint64_t shift = (onDrive.first - fileBlock) * perBlock;
        const uint64_t end =
            std::min(divideUp(span.end(), SectorBytes),
                     (fileBlock + onDrive.count()) * perBlock);
        uint64_t at =
            std::max(span.offset / SectorBytes, fileBlock * perBlock);
        while (at < end) {
            // Cut between blocks, so that no unit is written twice.
            const uint64_t next = std::min(end, at - at % perBlock + longest);
            tasks.submit(task, {op, false, {at + shift}, next - at});
            at = next;
        }
    }
}

void
FileSystem::useCache(FileId file, PageRun run, Use how, Tasks::Id task)
{
    for (const FileExtent &extent : map.find(file, run)) {
        cache.use(extent.onDrive, how, task);
    }
}

void
FileSystem::writeBack(FileSpan span, Tasks::Id task)
{
    for (const FileExtent &extent : map.find(span.file, blocksOf(span))) {
        cache.writeBack(extent.onDrive, task);
    }
}

void
FileSystem::uncache(FileSpan span, Tasks::Id task)
{
    for (const FileExtent &extent : map.find(span.file, blocksOf(span))) {
        cache.writeBack(extent.onDrive, task);
        cache.drop(extent.onDrive, Tasks::None);
    }
}

/** Opens a subtask of `task`. When it ends, the drive is flushed. */
Tasks::Id
FileSystem::beforeFlush(Tasks::Id task)
{
    return tasks.step(task, [this, task](bool succeeded) {
        if (!succeeded || cache.lostData()) {
            tasks.fail(task);
        } else if (drive.hasVolatileCache()) {
            tasks.submit(task, {Op::Flush, false, {}, 0});
        }
    });
}

void
FileSystem::sync(std::optional<FileId> file, Tasks::Id task)
{
    ++stats.syncs;
    const Tasks::Id written = beforeFlush(task);
    if (file) {
        GEMFLASH_LOG(log, "file %lu: sync", *file);
        writeBack({*file}, written);
    } else {
        GEMFLASH_LOG(log, "all files: sync");
        cache.writeBack({0, blocks}, written);
    }
    tasks.close(written);
}

void
FileSystem::discard(FileSpan span, Tasks::Id task)
{
    const PageRun within{divideUp(span.offset, blockBytes),
                         span.end() / blockBytes};
    for (const FileExtent &extent : map.cut(span.file, within)) {
        const PageRun run = extent.onDrive;
        GEMFLASH_LOG(log, "file %lu: free %lu blocks at %lu", span.file,
                     run.count(), run.first);
        const Tasks::Id trim = tasks.open();
        // Free the blocks only after the trim. Otherwise it could erase what
        // their next owner writes.
        tasks.whenEnded(trim, [this, run](bool) { map.release(run); });
        const Tasks::Id quiet = tasks.step(trim, [this, run, trim](bool) {
            const uint64_t perBlock = blockBytes / SectorBytes;
            tasks.submit(trim, {Op::Trim,
                                false,
                                {run.first * perBlock},
                                run.count() * perBlock});
        });
        cache.drop(run, quiet);
        tasks.await(task, trim);
        tasks.close(quiet);
        tasks.close(trim);
    }
}

void
FileSystem::remove(FileId file, Tasks::Id task)
{
    readEnds.erase(file);
    discard({file}, task);
}

Readings
FileSystem::readings() const
{
    Readings all;
    stats.read(all);
    cache.stats.read(all, "cache.");
    return all;
}

void
FileSystem::resetStats()
{
    stats.reset();
    cache.stats.reset();
}

void
FileSystem::setLog(Log *to)
{
    log = cache.log = to;
}

void
FileSystem::visit(Archive &archive)
{
    std::array shape{blockBytes, blocks};
    std::vector<std::array<uint64_t, 2>> ends;
    for (const auto &[file, end] : readEnds) {
        ends.push_back({file, end});
    }
    archive(shape, ends);
    if (shape != std::array{blockBytes, blocks}) {
        throw InputError("the checkpoint's drive has another capacity or "
                         "mapping unit; restore onto the same geometry");
    }
    for (const auto &[file, end] : ends) {
        readEnds[file] = end;
    }
    archive(map, cache);
}

} // namespace gemflash
