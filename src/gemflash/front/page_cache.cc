#include "gemflash/front/page_cache.hh"

#include <algorithm>

#include "gemflash/core/settings.hh"

namespace gemflash
{
namespace
{

bool
writes(PageCache::Use how)
{
    return how == PageCache::Use::Modify || how == PageCache::Use::Overwrite;
}

} // namespace

PageCache::PageCache(Tasks &work, const Shape &given)
    : tasks(work), shape(given),
      evictor("memory.eviction", given.eviction, given.texts, given.pages)
{
    evictor.showStats(stats, "eviction");
    stats.derive("dirty_bytes", StatUnit::Byte, "Yet to be written back",
                 [this] { return double(dirty.size() * shape.pageBytes); });
}

void
PageCache::use(PageRun run, Use how, Tasks::Id task)
{
    // A run longer than the cache would evict its own pages, and so wait for
    // itself for ever.
    const uint64_t longest = std::min(shape.longestRun, shape.pages);
    for (uint64_t page = run.first; page < run.end;) {
        const auto next = frames.lower_bound(page);
        const uint64_t held = next == frames.end() ? run.end : next->first;
        if (held == page) {
            hit(next, how, task);
            ++page;
        } else {
            const uint64_t end = std::min({held, run.end, page + longest});
            admit({page, end}, how, task);
            page = end;
        }
    }
    if (dirty.size() > shape.mostDirty) {
        writeBack({*dirty.begin(), *dirty.rbegin() + 1}, Tasks::None);
    }
}

void
PageCache::hit(Frames::iterator frame, Use how, Tasks::Id task)
{
    if (how == Use::Prefetch) {
        return;
    }
    ++stats.hits;
    stats.lateHits += frame->second.arrival != Tasks::None;
    evictor.hit(frame->second.number, writes(how));
    tasks.await(task, frame->second.arrival);
    if (writes(how)) {
        dirty.insert(frame->first);
    }
}

void
PageCache::admit(PageRun run, Use how, Tasks::Id task)
{
    GEMFLASH_LOG(log, "cache: %s %lu pages at %lu",
                 how == Use::Prefetch ? "prefetches" : "misses", run.count(),
                 run.first);
    (how == Use::Prefetch ? stats.prefetches : stats.misses) += run.count();
    const Tasks::Id arrival = tasks.open();
    tasks.whenEnded(arrival, [this, run, arrival](bool succeeded) {
        arrived(run, arrival, succeeded);
    });
    const Tasks::Id room =
        tasks.step(arrival, [this, run, how, arrival](bool) {
            if (how != Use::Overwrite) {
                tasks.submit(arrival, command(Op::Read, run));
            }
        });
    awaitWrites(run, room);
    for (uint64_t page = run.first; page < run.end; ++page) {
        if (frames.size() == shape.pages) {
            evict(room);
        }
        insert(page, arrival, writes(how));
    }
    tasks.await(task, arrival);
    tasks.close(room);
    tasks.close(arrival);
}

void
PageCache::arrived(PageRun run, Tasks::Id arrival, bool succeeded)
{
    auto frame = frames.lower_bound(run.first);
    while (frame != frames.end() && frame->first < run.end) {
        if (frame->second.arrival != arrival) {
            ++frame;
        } else if (succeeded) {
            frame++->second.arrival = Tasks::None;
        } else {
            frame = forget(frame);
        }
    }
}

/** Evicts a page. `task` waits until its frame can be reused. */
void
PageCache::evict(Tasks::Id task)
{
    const auto victim = frames.find(pageIn[evictor.choose()]);
    GEMFLASH_LOG(log, "cache: evicts page %lu", victim->first);
    ++stats.evictions;
    writeBack({victim->first, victim->first + 1}, task);
    tasks.await(task, victim->second.arrival);
    forget(victim);
}

void
PageCache::writeBack(PageRun run, Tasks::Id task)
{
    auto next = dirty.lower_bound(run.first);
    while (next != dirty.end() && *next < run.end) {
        PageRun part{*next, *next};
        const uint64_t limit = std::min(run.end, *next + shape.longestRun);
        while (next != dirty.end() && *next == part.end && part.end < limit) {
            evictor.clean(frames.at(*next).number);
            next = dirty.erase(next);
            ++part.end;
        }
        writeOut(part);
    }
    awaitWrites(run, task);
}

void
PageCache::writeOut(PageRun run)
{
    GEMFLASH_LOG(log, "cache: writes back %lu pages at %lu", run.count(),
                 run.first);
    stats.writeBacks += run.count();
    const Tasks::Id write = tasks.open();
    tasks.whenEnded(write, [this, run, write](bool succeeded) {
        lost |= !succeeded;
        for (uint64_t page = run.first; page < run.end; ++page) {
            if (writing.at(page) == write) {
                writing.erase(page);
            }
        }
    });
    const Tasks::Id turn = tasks.step(write, [this, run, write](bool) {
        tasks.submit(write, command(Op::Write, run));
    });
    awaitWrites(run, turn);
    for (uint64_t page = run.first; page < run.end; ++page) {
        tasks.await(turn, frames.at(page).arrival);
        writing[page] = write;
    }
    tasks.close(turn);
    tasks.close(write);
}

void
PageCache::awaitWrites(PageRun run, Tasks::Id task)
{
    for (auto write = writing.lower_bound(run.first);
         write != writing.end() && write->first < run.end; ++write) {
        tasks.await(task, write->second);
    }
}

void
PageCache::drop(PageRun run, Tasks::Id task)
{
    auto frame = frames.lower_bound(run.first);
    while (frame != frames.end() && frame->first < run.end) {
        tasks.await(task, frame->second.arrival);
        frame = forget(frame);
    }
    awaitWrites(run, task);
}

void
PageCache::insert(uint64_t page, Tasks::Id arrival, bool isDirty)
{
    uint32_t number = pageIn.size();
    if (!spareNumbers.empty()) {
        number = spareNumbers.back();
        spareNumbers.pop_back();
    }
    grownAt(pageIn, number) = page;
    frames.emplace(page, Frame{arrival, number});
    evictor.admit(number, page, isDirty);
    if (isDirty) {
        dirty.insert(page);
    }
}

PageCache::Frames::iterator
PageCache::forget(Frames::iterator frame)
{
    dirty.erase(frame->first);
    evictor.remove(frame->second.number);
    spareNumbers.push_back(frame->second.number);
    return frames.erase(frame);
}

BlockCommand
PageCache::command(Op op, PageRun run) const
{
    const uint64_t sectors = shape.pageBytes / SectorBytes;
    return {op, false, {run.first * sectors}, run.count() * sectors};
}

void
PageCache::visit(Archive &archive)
{
    GEMFLASH_CHECK(tasks.idle());
    std::vector<uint64_t> held = pageIn;
    std::vector<uint64_t> unwritten(dirty.begin(), dirty.end());
    archive(held, unwritten, lost);
    dirty.insert(unwritten.begin(), unwritten.end());
    if (archive.version() == 1) {
        // It listed the pages by their last use.
        for (const uint64_t page : held) {
            insert(page, Tasks::None, dirty.count(page) > 0);
        }
    } else {
        pageIn = held;
        archive(spareNumbers);
        evictor.visit(archive, [this](uint32_t at) { return pageIn[at]; });
        const std::set<uint32_t> spare(spareNumbers.begin(),
                                       spareNumbers.end());
        for (uint32_t number = 0; number < pageIn.size(); ++number) {
            if (spare.count(number) == 0) {
                frames.emplace(pageIn[number], Frame{Tasks::None, number});
            }
        }
    }
    if (frames.size() > shape.pages) {
        refuseSetting(shape.sizeKey,
                      "the checkpoint has more in the cache; use at least " +
                          sizeText(frames.size() * shape.pageBytes));
    }
}

} // namespace gemflash
