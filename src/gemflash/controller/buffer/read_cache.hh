#pragma once

#include "gemflash/cache/evictor.hh"
#include "gemflash/controller/piece.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/core/index_map.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/** Mapping units that have been read from flash. */
class ReadCache
{
  public:
    struct Line
    {
        uint32_t id = 0;
        Unit unit;
        bool loading = false;
        /** The unit changed while it loaded; only those waiting may use it. */
        bool stale = false;
        std::vector<Tag> tags;
        std::vector<Request *> waiters;

        void visit(Archive &archive) { archive(unit, tags); }
    };

    /** Throws InputError for a cache that could not work. */
    static void check(const ControllerSettings &settings,
                      const Geometry &geometry);

    ReadCache(const ControllerSettings &settings, const Geometry &geometry,
              StatGroup &stats);

    bool enabled() const { return capacity > 0; }
    bool empty() const { return lines.inUse() == 0; }
    Line *find(Unit unit) const;
    void touch(Line &line) { evictor.hit(line.id, false); }
    /** A line to load `unit` into, or null if all are loading. */
    Line *claim(Unit unit);
    /** The load has ended; the line is kept if its data is `good`. */
    void loaded(Line &line, bool good);
    void invalidate(Unit unit);
    void invalidate(Unit first, Unit end);
    /** Only while no line is loading. */
    void visit(Archive &archive);

  private:
    void drop(Line &line);

    size_t capacity;
    Pool<Line> lines;
    IndexMap<uint32_t> byUnit;
    /** Its frames are the lines that are not loading. */
    Evictor evictor;
};

} // namespace gemflash
