#include "gemflash/ftl/steady_start.hh"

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
        program(die, stream);
    }

    void collect(uint32_t die, bool hostIdle)
    {
        for (uint32_t victim = space.takeVictim(die, hostIdle);
             victim != NoIndex; victim = space.takeVictim(die, hostIdle)) {
            findValid(victim);
            program(die, Stream::Collection);
            space.release(victim, false);
        }
    }

    uint64_t programmed = 0;

  private:
    void findValid(uint32_t victim)
    {
        space.listValid(victim, 0, residents);
        units.resize(residents.size());
        for (size_t i = 0; i < units.size(); ++i) {
            units[i] = residents[i].unit;
        }
    }

    void program(uint32_t die, Stream stream)
    {
        const Divisor &wordLine =
            (stream == Stream::Slc ? layout.slc : layout.normal).wordLine;
        for (size_t done = 0; done < units.size();) {
            // With no flash to wait for, collection need not go row by row.
            const Extent room = space.peek(die, stream);
            const uint32_t count = std::min<size_t>(
                units.size() - done, stream == Stream::Collection
                                         ? layout.normal.slots - room.offset
                                         : room.slots);
            const Extent extent = space.allocate(die, stream, count);
            for (uint32_t i = 0; i < count; ++i) {
                const Slot slot =
                    layout.slotAt(extent.group, extent.offset + i);
                space.label(die, slot, units[done]);
                space.publish(units[done++], extent.group, slot);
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
