#include "gemflash/ftl/page/steady_start.hh"

namespace gemflash
{
namespace
{

/** Writes and collects in the tables alone. */
class Ager
{
  public:
    Ager(PageTables &aged, uint64_t units, uint64_t seed)
        : tables(aged), hostUnits(units), random(seed, Purpose::Precondition)
    {
        for (Unit &unit : upcoming) {
            unit = {random.below(hostUnits)};
        }
    }

    void writeTo(uint32_t domain, uint32_t point)
    {
        units.resize(tables.allocator.peek(domain, point).slots);
        for (Unit &unit : units) {
            Unit &next = upcoming[drawn++ % Ahead];
            unit = next;
            next = {random.below(hostUnits)};
            tables.mapping.unitMap().prefetch(next);
        }
        tables.groups.countHostUnits(units.size());
        program(domain, point, units.size(),
                [&](size_t i, uint32_t group, Slot slot) {
                    tables.mapping.publish(units[i], group, slot);
                });
    }

    /** Until the domain is above its reserve, or has nothing to gain. */
    void collect(uint32_t domain)
    {
        for (uint32_t victim = tables.victims.take(domain, false);
             victim != NoIndex; victim = tables.victims.take(domain, false)) {
            tables.mapping.listValid(victim, 0, residents);
            program(domain, PageTables::CollectionPoint, residents.size(),
                    [&](size_t i, uint32_t group, Slot slot) {
                        const auto [unit, from] = residents[i];
                        tables.mapping.relocate(unit, victim, from, group,
                                                slot);
                    });
            GEMFLASH_CHECK(tables.groups.isEmpty(victim));
            tables.allocator.release(victim, false);
            tables.victims.finished(victim);
        }
    }

    /** Slots, so far. */
    uint64_t programmed = 0;

  private:
    /** Units are drawn this far ahead, to prefetch their map entries. */
    static constexpr uint32_t Ahead = 16;

    /** Calls place(index, group, slot) for each of `total` units. */
    template <class Place>
    void program(uint32_t domain, uint32_t point, size_t total, Place place)
    {
        Allocator &allocator = tables.allocator;
        const GroupShape &shape = allocator.shapeOf(point);
        for (size_t done = 0; done < total;) {
            // With no flash to wait for, this need not go row by row.
            const uint32_t count = std::min<size_t>(
                total - done,
                shape.slots - allocator.peek(domain, point).offset);
            const Extent extent = allocator.allocate(domain, point, count);
            const Slot first =
                tables.geometry.slotAt(extent.group, extent.offset);
            for (uint32_t i = 0; i < count; ++i) {
                place(done++, extent.group, first + i);
            }
            allocator.programmed(extent.group, extent.slots / shape.wordLine);
            programmed += extent.slots;
        }
    }

    PageTables &tables;
    uint64_t hostUnits;
    Random random;
    std::array<Unit, Ahead> upcoming;
    uint64_t drawn = 0;
    std::vector<Unit> units;
    std::vector<Resident> residents;
};

} // namespace

void
reachSteadyState(PageTables &tables, DomainRotation &rotation,
                 uint64_t hostUnits, double passes,
                 const StartOptions &options)
{
    constexpr uint64_t ReportEvery = 1 << 21;
    tables.groups.makeDense();
    tables.mapping.makeDense();
    Ager ager(tables, hostUnits, options.seed);
    const double goal = passes * double(tables.geometry.slots);
    std::vector<uint32_t> needy;
    for (uint64_t report = ReportEvery; double(ager.programmed) < goal;) {
        if (tables.victims.anyNeedy()) {
            needy = tables.victims.needyDomains();
            for (const uint32_t domain : needy) {
                ager.collect(domain);
            }
        }
        const uint32_t domain = rotation.nextDomain();
        GEMFLASH_CHECK(domain != NoIndex);
        ager.writeTo(domain, rotation.pointIn(domain));
        if (options.progress && ager.programmed >= report) {
            report += ReportEvery;
            options.progress(std::min(1.0, double(ager.programmed) / goal));
        }
    }
    for (uint32_t domain = 0; domain < tables.geometry.domains; ++domain) {
        ager.collect(domain);
    }
    // The drive's age is wear.pe_cycles, however it got here.
    tables.groups.forgetWear();
    tables.victims.forgetWear();
}

} // namespace gemflash
