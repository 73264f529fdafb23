#include "gemflash/ftl/page/steady_start.hh"

#include "gemflash/ftl/page/ager.hh"

namespace gemflash
{

namespace
{

/** Draws writes from `Source` a little ahead, to prefetch their map entries.
 */
template <class Source> class DrawnAhead
{
  public:
    DrawnAhead(Source from, Mapping &mapping)
        : source(from), map(mapping.unitMap())
    {
        for (Ager::Write &write : upcoming) {
            write = source();
        }
    }

    Ager::Write operator()()
    {
        Ager::Write &next = upcoming[drawn++ % upcoming.size()];
        const Ager::Write write = std::exchange(next, source());
        map.prefetch(next.unit);
        return write;
    }

  private:
    Source source;
    const UnitMap &map;
    std::array<Ager::Write, 16> upcoming;
    uint64_t drawn = 0;
};

/** Gives the units that a load writes, and does its trims on the way. */
class LoadUnits
{
  public:
    LoadUnits(AgeingLoad &changes, PageTables &aged)
        : load(changes), tables(aged)
    {}

    Ager::Write operator()()
    {
        const Divisor &sectors = tables.geometry.unitSectors;
        while (!(next < end)) {
            const AgeingLoad::Change change = load.next();
            const uint64_t from = change.first.value;
            const uint64_t to = from + change.sectors;
            if (change.isTrim) {
                const Unit first{divideUp(from, sectors)};
                tables.mapping.unmapRange(first,
                                          std::max(first, Unit{to / sectors}));
            } else if (change.sectors > 0) {
                // A buffer joins the parts of a unit that is written in order.
                next = {from == follows ? divideUp(from, sectors)
                                        : from / sectors};
                end = {divideUp(to, sectors)};
                follows = to;
                issuer = change.issuer;
            }
        }
        return {std::exchange(next, next + 1), issuer};
    }

  private:
    AgeingLoad &load;
    PageTables &tables;
    Unit next;
    Unit end;
    Issuer issuer;
    /** The sector after the last write. */
    uint64_t follows = 0;
};

template <class Source>
void
writeUntilSteady(Ager &ager, PageTables &tables, Source source, double passes,
                 const std::function<void(double)> &progress)
{
    constexpr uint64_t ReportEvery = 1 << 21;
    DrawnAhead<Source> draw(source, tables.mapping);
    const double goal = passes * double(tables.geometry.slots);
    ager.programmed = 0;
    for (uint64_t report = ReportEvery; double(ager.programmed) < goal;) {
        ager.write(draw);
        if (progress && ager.programmed >= report) {
            report += ReportEvery;
            progress(std::min(1.0, double(ager.programmed) / goal));
        }
    }
    ager.conclude(draw);
}

/** Writes each unit of `ranges` once, in order. */
void
fillInOrder(Ager &ager, const std::vector<UnitRange> &ranges,
            const std::function<void(double)> &progress)
{
    constexpr uint64_t WritesPerReport = 1 << 16;
    uint64_t writes = 0;
    for (const UnitRange &range : ranges) {
        Unit next = range.first;
        auto draw = [&next] {
            return Ager::Write{std::exchange(next, next + 1)};
        };
        while (next < range.end) {
            ager.write(draw, range.end - next);
            if (progress && ++writes % WritesPerReport == 0) {
                progress(0);
            }
        }
    }
    ager.flush();
}

} // namespace

void
fillByWriting(PageTables &tables, DomainRotation &rotation,
              const std::function<void(double)> &progress)
{
    Ager ager(tables, rotation);
    fillInOrder(ager, {{{0}, {tables.units}}}, progress);
}

void
reachSteadyState(PageTables &tables, DomainRotation &rotation,
                 uint64_t hostUnits, double passes,
                 const StartOptions &options)
{
    Ager ager(tables, rotation);
    Random random(options.seed, Purpose::Precondition);
    const auto uniform = [&] {
        return Ager::Write{{random.below(hostUnits)}};
    };
    writeUntilSteady(ager, tables, uniform, passes, options.progress);
}

void
ageWith(AgeingLoad &load, PageTables &tables, DomainRotation &rotation,
        uint64_t hostUnits, double passes)
{
    const Divisor &sectors = tables.geometry.unitSectors;
    UnitRanges filled;
    for (const AgeingLoad::Change &region : load.regions()) {
        filled.add({{region.first.value / sectors},
                    {divideUp(region.first.value + region.sectors, sectors)}});
    }
    // A map that is kept in flash is there too.
    filled.add({{hostUnits}, {tables.units}});
    Ager ager(tables, rotation);
    fillInOrder(ager, filled.all(), load.progress);
    if (load.writes()) {
        writeUntilSteady(ager, tables, LoadUnits(load, tables), passes,
                         load.progress);
    }
}

} // namespace gemflash
