#include "gemflash/ftl/page/steady_start.hh"

namespace gemflash
{
namespace
{

/** Map entries are fetched this far ahead, so that their misses overlap. */
constexpr uint32_t Ahead = 16;

class Ager
{
  public:
    Ager(const Layout &shape, Space &tables, uint64_t seed)
        : layout(shape), space(tables), random(seed, Purpose::Precondition)
    {
        for (Unit &unit : upcoming) {
            unit = {random.below(layout.hostUnits)};
        }
    }

    void writeTo(uint32_t die)
    {
        const Stream stream = space.hostStream(die);
        units.resize(space.peek(die, stream).slots);
        for (Unit &unit : units) {
            Unit &slot = upcoming[drawn++ % Ahead];
            unit = slot;
            slot = {random.below(layout.hostUnits)};
            space.prefetch(slot);
        }
        space.countHostUnits(units.size());
        program(die, stream, units.size(),
                [&](size_t i, uint32_t group, Slot slot) {
                    space.label(die, slot, units[i]);
                    space.publish(units[i], group, slot);
                });
    }

    void collect(uint32_t die, bool hostIdle)
    {
        for (uint32_t victim = space.takeVictim(die, hostIdle);
             victim != NoIndex; victim = space.takeVictim(die, hostIdle)) {
            space.listValid(victim, 0, residents);
            program(die, Stream::Collection, residents.size(),
                    [&](size_t i, uint32_t group, Slot slot) {
                        const auto [unit, from] = residents[i];
                        space.label(die, slot, unit);
                        space.relocate(unit, victim, from, group, slot);
                    });
            space.release(victim, false);
        }
    }

    uint64_t programmed = 0;

  private:
    /** Calls place(index, group, slot) for each of so many units. */
    template <class Place>
    void program(uint32_t die, Stream stream, size_t total, Place place)
    {
        const Divisor &wordLine =
            (stream == Stream::Slc ? layout.slc : layout.normal).wordLine;
        for (size_t done = 0; done < total;) {
            // With no flash to wait for, collection need not go row by row.
            const Extent room = space.peek(die, stream);
            const uint32_t count = std::min<size_t>(
                total - done, stream == Stream::Collection
                                  ? layout.normal.slots - room.offset
                                  : room.slots);
            const Extent extent = space.allocate(die, stream, count);
            for (uint32_t i = 0; i < count; ++i) {
                place(done++, extent.group,
                      layout.slotAt(extent.group, extent.offset + i));
            }
            space.programmed(extent.group, extent.slots / wordLine);
            programmed += extent.slots;
        }
    }

    const Layout &layout;
    Space &space;
    Random random;
    std::array<Unit, Ahead> upcoming;
    uint64_t drawn = 0;
    std::vector<Unit> units;
    std::vector<Resident> residents;
};

} // namespace

void
reachSteadyState(const Layout &layout, Space &space, Placement &placement,
                 double passes, uint64_t seed,
                 const std::function<void(double)> &between)
{
    constexpr uint64_t ReportEvery = 1 << 21;
    space.expectManyWrites();
    Ager ager(layout, space, seed);
    const double goal = passes * double(layout.slots);
    std::vector<uint32_t> needy;
    for (uint64_t report = ReportEvery; double(ager.programmed) < goal;) {
        if (space.anyNeedy()) {
            needy = space.needyDies();
            for (const uint32_t die : needy) {
                ager.collect(die, false);
            }
        }
        const uint32_t die = placement.nextDie();
        GEMFLASH_CHECK(die != NoIndex);
        ager.writeTo(die);
        if (between && ager.programmed >= report) {
            report += ReportEvery;
            between(std::min(1.0, double(ager.programmed) / goal));
        }
    }
    for (uint32_t die = 0; die < layout.dies; ++die) {
        ager.collect(die, false);
    }
    // The drive's age is wear.pe_cycles, however it got here.
    space.forgetWear();
}

} // namespace gemflash
