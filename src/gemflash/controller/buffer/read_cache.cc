#include "gemflash/controller/buffer/read_cache.hh"

#include "gemflash/cache/settings.hh"

namespace gemflash
{

void
ReadCache::check(const ControllerSettings &settings, const Geometry &geometry)
{
    const uint64_t least =
        (divideUp(settings.read_ahead, geometry.unitBytes) + 1) *
        geometry.unitBytes;
    // With buffer.read_streams, a small cache only shortens the read-ahead.
    const bool needsRoom = settings.read_streams == 0 &&
                           settings.read_cache + settings.read_ahead > 0;
    if (needsRoom ? settings.read_cache < least
                  : settings.read_cache > 0 &&
                        settings.read_cache < geometry.unitBytes) {
        refuseSetting("buffer.read_cache",
                      "the cache must hold buffer.read_ahead and one mapping "
                      "unit; use at least " +
                          sizeText(least) + ", or set both to 0");
    }
    if (settings.buffer_policy == "write-through" &&
        settings.read_cache == 0) {
        refuseSetting("buffer.policy",
                      "write-through keeps what it writes in the read cache; "
                      "set buffer.read_cache, or use uncached");
    }
}

ReadCache::ReadCache(const ControllerSettings &settings,
                     const Geometry &geometry, StatGroup &stats)
    : capacity(settings.cacheBytes() / geometry.unitBytes),
      evictor("buffer.eviction", CacheSettings(settings.texts()).eviction,
              settings.texts(), capacity)
{
    evictor.showStats(stats, "eviction");
}

ReadCache::Line *
ReadCache::find(Unit unit) const
{
    const uint32_t *id = byUnit.find(unit.value);
    return id ? &lines[*id] : nullptr;
}

ReadCache::Line *
ReadCache::claim(Unit unit)
{
    if (lines.inUse() >= capacity) {
        if (evictor.size() == 0) {
            return nullptr;
        }
        invalidate(lines[evictor.choose()].unit);
    }
    Line &line = lines.take();
    line.unit = unit;
    line.loading = true;
    line.stale = false;
    byUnit.set(unit.value, line.id);
    return &line;
}

void
ReadCache::loaded(Line &line, bool good)
{
    line.loading = false;
    line.waiters.clear();
    if (good && !line.stale) {
        evictor.admit(line.id, line.unit.value, false);
    } else {
        drop(line);
    }
}

void
ReadCache::invalidate(Unit unit)
{
    Line *line = find(unit);
    if (line && line->loading) {
        line->stale = true;
    } else if (line) {
        evictor.remove(line->id);
        drop(*line);
    }
}

void
ReadCache::invalidate(Unit first, Unit end)
{
    byUnit.forEachKeyIn(first.value, end.value,
                        [this](uint64_t unit) { invalidate({unit}); });
}

void
ReadCache::visit(Archive &archive)
{
    const auto unitIn = [this](uint32_t id) { return lines[id].unit.value; };
    archive(lines, byUnit);
    if (archive.version() >= 2) {
        evictor.visit(archive, unitIn);
        return;
    }
    Evictor::loadVersion1(
        archive, [&](uint32_t id) { evictor.admit(id, unitIn(id), false); });
}

void
ReadCache::drop(Line &line)
{
    byUnit.erase(line.unit.value);
    lines.give(line);
}

} // namespace gemflash
