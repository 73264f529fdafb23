#include <algorithm>
#include <cmath>

#include "gemflash/nand/die.hh"

namespace gemflash
{

bool
Die::touchesParked(PageAddress at) const
{
    return suspended() &&
           std::any_of(changing.begin(), changing.end(), [&](auto other) {
               return other.plane == at.plane && other.block == at.block &&
                      (parked.activity == Activity::Erase ||
                       other.page == at.page);
           });
}

/** Senses the given pages, starting at `from`, and returns when that ends. */
Time
Die::sense(Time from, bool toCache, bool partial)
{
    Time length = 0;
    for (const PageAddress at : given) {
        Plane &plane = planes[at.plane];
        Register &into = toCache ? plane.cache : plane.data;
        array.read(at, into.bytes);
        into.full = true;
        into.forCopyback = false;
        into.from = partial ? cursor : 0;
        into.to =
            std::min<uint32_t>(_settings.page_size,
                               partial ? cursor + PartialReadBytes : NoIndex);
        length = std::max(length, sensePage(at, partial, array.block(at).slc));
    }
    const Time end = countSensing(from, length, given.size());
    sensed.swap(given);
    dropSequence();
    return end;
}

Time
Die::sensePage(const PageAddress &at, bool partial, bool slc)
{
    array.countRead(at);
    Time time = times.read(at.page);
    if (partial) {
        time =
            _settings.t_read_4k
                ? *_settings.t_read_4k
                : Time(std::round(double(time) * _settings.t_read_4k_share));
    } else if (slc) {
        time = _settings.t_read_slc;
    }
    GEMFLASH_LOG(log, "read plane %u block %u page %u, %lu ps", at.plane,
                 at.block, at.page, time);
    return time;
}

Time
Die::countSensing(Time from, Time length, uint32_t pages)
{
    _stats.reads += pages;
    _stats.ton += length;
    _stats.planeTon += length * pages;
    work(from, length);
    failed = failedBefore = 0;
    return from + length;
}

void
Die::endRead(Time end, uint32_t alone)
{
    if (alone == NoIndex) {
        _readyAt = _arrayReadyAt = end;
    } else {
        planes[alone].readyAt = end;
        planesReadyAt = std::max(planesReadyAt, end);
    }
    activity = Activity::Read;
}

/** Once the array is done, hands the pages last sensed to the bus side. */
void
Die::shiftToCache(Time now)
{
    if (activity == Activity::CacheRead) {
        for (const PageAddress at : sensed) {
            std::swap(planes[at.plane].cache, planes[at.plane].data);
        }
    }
    selected = sensed.back().plane;
    cursor = 0;
    _readyAt = std::max(now, _arrayReadyAt) + _settings.t_cbsy;
}

Violation
Die::read(Time now, PageAddress at, uint32_t column, ReadMode mode)
{
    if (!array.holds(at) || column >= _settings.page_size) {
        return refuse(Violation::BadAddress, at);
    }
    const bool partial = mode == ReadMode::Partial;
    if (partial && (!_settings.readsPartially() || !given.empty())) {
        return refuse(Violation::Unsupported, at);
    }
    const bool alone = _settings.independent_planes && given.empty() &&
                       (mode == ReadMode::Go || partial);
    const bool reading =
        activity == Activity::Read || activity == Activity::CacheRead;
    const bool overlaps =
        reading && (mode == ReadMode::Cache || mode == ReadMode::Queue);
    if (now < readyAt(alone ? at.plane : NoIndex) ||
        (now < _arrayReadyAt && !overlaps)) {
        return refuse(Violation::Busy, at);
    }
    if ((mode == ReadMode::Cache && !reading) || touchesParked(at)) {
        return refuse(Violation::Sequence, at);
    }
    if (const Violation broken = enlist(Activity::Read, at);
        broken != Violation::None) {
        return broken;
    }
    if (mode == ReadMode::Queue) {
        _readyAt = now + _settings.t_dbsy;
    } else if (mode == ReadMode::Cache) {
        shiftToCache(now);
        _arrayReadyAt = sense(_readyAt, false, false);
        activity = Activity::CacheRead;
    } else {
        selected = at.plane;
        cursor = column;
        endRead(sense(now, true, partial), alone ? at.plane : NoIndex);
        if (mode == ReadMode::Copyback) {
            for (const PageAddress source : sensed) {
                planes[source.plane].cache.forCopyback = true;
            }
        }
    }
    return Violation::None;
}

Violation
Die::readCacheNext(Time now)
{
    if ((activity != Activity::Read && activity != Activity::CacheRead) ||
        giving != Activity::None) {
        return refuse(Violation::Sequence, {});
    }
    std::vector<PageAddress> next = sensed;
    for (PageAddress &at : next) {
        ++at.page;
        if (touchesParked(at)) {
            return refuse(Violation::Sequence, at);
        }
    }
    const PageAddress last = next.back();
    next.pop_back();
    given = next;
    return read(now, last, 0, ReadMode::Cache);
}

Violation
Die::readCacheEnd(Time now)
{
    if (now < readyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (activity != Activity::CacheRead || giving != Activity::None) {
        return refuse(Violation::Sequence, {});
    }
    shiftToCache(now);
    _arrayReadyAt = _readyAt;
    activity = Activity::None;
    refused = false;
    return Violation::None;
}

Violation
Die::selectOutput(Time now, uint32_t plane, uint32_t column)
{
    if (plane >= planes.size() || column >= _settings.page_size) {
        return refuse(Violation::BadAddress, {plane, 0, 0});
    }
    if (now < readyAt(plane)) {
        return refuse(Violation::Busy, {plane, 0, 0});
    }
    if (!planes[plane].cache.full || giving != Activity::None) {
        return refuse(Violation::Sequence, {plane, 0, 0});
    }
    selected = plane;
    cursor = column;
    refused = false;
    return Violation::None;
}

Violation
Die::dataOut(Time now, uint32_t bytes, uint8_t *into)
{
    const Register &cache = planes[selected].cache;
    if (now < readyAt(selected)) {
        return refuse(Violation::Busy, {selected, 0, 0});
    }
    if (!cache.full || giving != Activity::None) {
        return refuse(Violation::Sequence, {selected, 0, 0});
    }
    if (cursor < cache.from || uint64_t(cursor) + bytes > cache.to) {
        return refuse(Violation::BadAddress, {selected, 0, 0});
    }
    if (into) {
        std::copy(cache.bytes.data() + array.kept(cursor),
                  cache.bytes.data() + array.kept(cursor + bytes), into);
    }
    cursor += bytes;
    return Violation::None;
}

} // namespace gemflash
