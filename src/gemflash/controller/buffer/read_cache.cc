#include "gemflash/controller/buffer/read_cache.hh"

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
}

ReadCache::Line *
ReadCache::find(Unit unit) const
{
    const uint32_t *id = byUnit.find(unit.value);
    return id ? &lines[*id] : nullptr;
}

void
ReadCache::touch(Line &line)
{
    byUse.remove(0, line.id);
    byUse.pushBack(0, line.id);
}

ReadCache::Line *
ReadCache::claim(Unit unit)
{
    if (lines.inUse() >= capacity) {
        if (byUse.front() == NoIndex) {
            return nullptr;
        }
        invalidate(lines[byUse.front()].unit);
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
        byUse.pushBack(0, line.id);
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
        byUse.remove(0, line->id);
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
ReadCache::drop(Line &line)
{
    byUnit.erase(line.unit.value);
    lines.give(line);
}

} // namespace gemflash
