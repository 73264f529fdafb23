#include <algorithm>

#include "gemflash/nand/die.hh"

namespace gemflash
{

Violation
Die::openProgram(Time now, PageAddress at, uint32_t column, bool copyback,
                 bool slc)
{
    if (!array.holds(at) || column >= _settings.page_size) {
        return refuse(Violation::BadAddress, at);
    }
    if (now < readyAt() ||
        (now < _arrayReadyAt && activity != Activity::CacheProgram)) {
        return refuse(Violation::Busy, at);
    }
    if (open || suspended() || (!given.empty() && slc != slcProgram)) {
        return refuse(Violation::Sequence, at);
    }
    Register &cache = planes[at.plane].cache;
    if (copyback && !cache.forCopyback) {
        // Data cannot cross from one plane's register to another's.
        const bool elsewhere =
            std::any_of(planes.begin(), planes.end(), [](const Plane &plane) {
                return plane.cache.forCopyback;
            });
        return refuse(elsewhere ? Violation::PlaneRule : Violation::Sequence,
                      at);
    }
    if (const Violation broken = enlist(Activity::Program, at);
        broken != Violation::None) {
        return broken;
    }
    if (!copyback) {
        cache.bytes.assign(array.kept(_settings.page_size), 0xFF);
    }
    cache.full = cache.forCopyback = false;
    selected = at.plane;
    cursor = column;
    target = at;
    slcProgram = slc;
    open = true;
    return Violation::None;
}

Violation
Die::changeWriteColumn(uint32_t column)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    if (column >= _settings.page_size) {
        return refuse(Violation::BadAddress, target);
    }
    cursor = column;
    return Violation::None;
}

Violation
Die::dataIn(uint32_t bytes, const uint8_t *from)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    if (uint64_t(cursor) + bytes > _settings.page_size) {
        return refuse(Violation::BadAddress, target);
    }
    if (from) {
        std::copy_n(from, array.kept(cursor + bytes) - array.kept(cursor),
                    planes[selected].cache.bytes.data() + array.kept(cursor));
    }
    cursor += bytes;
    return Violation::None;
}

Violation
Die::confirmProgram(Time now, ProgramMode mode)
{
    if (!open) {
        return refuse(Violation::Sequence, {});
    }
    open = false;
    latches.resize(std::max(latches.size(), given.size()));
    latches[given.size() - 1].swap(planes[selected].cache.bytes);
    if (mode == ProgramMode::Go || mode == ProgramMode::Cache) {
        return commitProgram(now, mode == ProgramMode::Cache);
    }
    if (mode == ProgramMode::Latch) {
        if (slcProgram || given.size() / (given.size() - roundStart) >=
                              _settings.wordLinePages()) {
            return refuse(Violation::Sequence, target);
        }
        roundStart = given.size();
    }
    _readyAt = now + _settings.t_dbsy;
    return Violation::None;
}

/** Each page of a word line must be given for the same blocks, in order. */
Violation
Die::checkWordLines() const
{
    const size_t width = given.size() - roundStart;
    if (given.size() != width * (slcProgram ? 1 : _settings.wordLinePages())) {
        return Violation::Sequence;
    }
    for (size_t i = width; i < given.size(); ++i) {
        const PageAddress &below = given[i - width];
        if (given[i].plane != below.plane || given[i].block != below.block) {
            return Violation::PlaneRule;
        }
        if (given[i].page != below.page + 1) {
            return Violation::OutOfOrder;
        }
    }
    return Violation::None;
}

Violation
Die::commitProgram(Time now, bool cache)
{
    if (const Violation broken = checkWordLines(); broken != Violation::None) {
        return refuse(broken, target);
    }
    const size_t width = given.size() - roundStart;
    for (size_t i = 0; i < width; ++i) {
        if (const Violation broken = array.checkProgram(given[i], slcProgram);
            broken != Violation::None) {
            return refuse(broken, given[i]);
        }
    }
    programCells(now, width);
    startProgram(now, given[0].page, width, cache);
    changing.swap(given);
    dropSequence();
    return Violation::None;
}

void
Die::logPrograms(PageAddress at, uint32_t pages) const
{
    for (uint32_t page = at.page; page < at.page + pages; ++page) {
        GEMFLASH_LOG(log, "program plane %u block %u page %u", at.plane,
                     at.block, page);
    }
}

void
Die::programCells(Time now, size_t width)
{
    failedBefore = activity == Activity::CacheProgram ? failed : 0;
    failed = 0;
    for (size_t i = 0; i < given.size(); ++i) {
        const PageAddress at = given[i];
        if (i < width && array.programFails(at)) {
            failed |= uint64_t(1) << at.plane;
            ++_stats.failures;
        }
        array.program(at, slcProgram, now);
        if (array.keepsContents()) {
            if (failedIn(at.plane)) {
                // What a failed program leaves is of no use.
                std::fill(latches[i].begin(), latches[i].end(), 0x55);
            }
            array.store(at, latches[i]);
        }
        logPrograms(at, 1);
    }
}

void
Die::startProgram(Time now, uint32_t page, uint32_t width, bool cache)
{
    const Time length = programTime(page, slcProgram);
    const Time from =
        std::max(now, _arrayReadyAt) + (cache ? _settings.t_cbsy : 0);
    _arrayReadyAt = from + length;
    _readyAt = cache ? from : _arrayReadyAt;
    activity = cache ? Activity::CacheProgram : Activity::Program;
    changingPlanes = width;
    _stats.programs += slcProgram ? width : width * wordLinePages;
    _stats.tin += length;
    _stats.planeTin += length * width;
    work(from, length);
}

Violation
Die::erase(Time now, PageAddress at, bool queue)
{
    at.page = 0;
    if (!array.holds(at)) {
        return refuse(Violation::BadAddress, at);
    }
    if (now < arrayReadyAt()) {
        return refuse(Violation::Busy, at);
    }
    Violation broken =
        suspended() ? Violation::Sequence : array.checkErase(at);
    if (broken != Violation::None) {
        return refuse(broken, at);
    }
    broken = enlist(Activity::Erase, at);
    if (broken != Violation::None) {
        return broken;
    }
    if (queue) {
        _readyAt = now + _settings.t_dbsy;
        return Violation::None;
    }
    failed = failedBefore = 0;
    for (const PageAddress block : given) {
        if (array.eraseFails(block)) {
            failed |= uint64_t(1) << block.plane;
            ++_stats.failures;
        } else {
            array.erase(block);
        }
        GEMFLASH_LOG(log, "erase plane %u block %u", block.plane, block.block);
    }
    const Time length = _settings.t_erase;
    _readyAt = _arrayReadyAt = now + length;
    activity = Activity::Erase;
    changingPlanes = given.size();
    _stats.erases += given.size();
    _stats.ber += length;
    _stats.planeBer += length * given.size();
    work(now, length);
    changing.swap(given);
    dropSequence();
    return Violation::None;
}

} // namespace gemflash
