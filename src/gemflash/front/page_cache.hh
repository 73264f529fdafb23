#pragma once

#include <map>
#include <set>

#include "gemflash/cache/evictor.hh"
#include "gemflash/core/log.hh"
#include "gemflash/core/stats.hh"
#include "gemflash/front/tasks.hh"

namespace gemflash
{

/** Consecutive pages of a drive, from `first` up to but excluding `end`. */
struct PageRun
{
    uint64_t first = 0;
    uint64_t end = 0;

    uint64_t count() const { return end - first; }
};

/** A write-back cache of a drive's pages. It holds no data, only times. */
class PageCache
{
  public:
    struct Shape
    {
        uint64_t pageBytes;
        uint64_t pages;
        /** With more dirty pages than this, all are written back. */
        uint64_t mostDirty;
        /** The most pages in one command. */
        uint64_t longestRun;
        /** The setting to name in the error if a checkpoint does not fit. */
        const char *sizeKey;
        /** Any other policy may evict a run's own pages, so needs runs of 1.
         */
        std::string eviction = "lru";
        SettingTexts texts = {};
    };

    enum class Use : uint8_t
    {
        Read,
        /**
         * A write of part of each page, so a miss must read the page first.
         */
        Modify,
        Overwrite,
        Prefetch
    };

    PageCache(Tasks &work, const Shape &given);

    /** Accesses the pages. `task` waits until they are in the cache. */
    void use(PageRun run, Use how, Tasks::Id task);
    /** Writes the dirty pages. `task` also waits for writes under way. */
    void writeBack(PageRun run, Tasks::Id task);
    /** Forgets pages, dirty or not. `task` awaits writes under way. */
    void drop(PageRun run, Tasks::Id task);
    /** Whether any write-back has ever failed. */
    bool lostData() const { return lost; }

    /** Call it only while no task is live. */
    void visit(Archive &archive);

    struct Stats : StatGroup
    {
        Counter hits{this, "hits", "Pages found in the cache"};
        Counter misses{this, "misses", "Pages not found"};
        Counter lateHits{this, "late_hits",
                         "Hits that waited for the page to arrive"};
        Counter prefetches{this, "prefetches", "Pages read ahead of need"};
        Counter evictions{this, "evictions", "Pages that gave way to others"};
        Counter writeBacks{this, "write_backs", "Dirty pages written"};
    } stats;
    Log *log = nullptr;

  private:
    struct Frame
    {
        /** The task that is bringing the page in, or None once it is here. */
        Tasks::Id arrival;
        /** As the evictor knows it. */
        uint32_t number;
    };
    using Frames = std::map<uint64_t, Frame>;

    void hit(Frames::iterator frame, Use how, Tasks::Id task);
    void admit(PageRun run, Use how, Tasks::Id task);
    void arrived(PageRun run, Tasks::Id arrival, bool succeeded);
    void evict(Tasks::Id task);
    void writeOut(PageRun run);
    void awaitWrites(PageRun run, Tasks::Id task);
    void insert(uint64_t page, Tasks::Id arrival, bool isDirty);
    Frames::iterator forget(Frames::iterator frame);
    BlockCommand command(Op op, PageRun run) const;

    Tasks &tasks;
    Shape shape;
    Frames frames;
    /** By a frame's number; and the numbers that are not in use. */
    std::vector<uint64_t> pageIn;
    std::vector<uint32_t> spareNumbers;
    Evictor evictor;
    std::set<uint64_t> dirty;
    /** Each page's latest write under way, even if the page has left. */
    std::map<uint64_t, Tasks::Id> writing;
    bool lost = false;
};

} // namespace gemflash
