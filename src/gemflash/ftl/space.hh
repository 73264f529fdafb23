#pragma once

#include <array>

#include "gemflash/ftl/ftl_stats.hh"
#include "gemflash/ftl/parts/unit_map.hh"
#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{

/** Each stream of a die fills a group of its own. */
enum class Stream : uint8_t
{
    Host,
    Collection,
    Slc
};

/** Slots in a row, which whole word lines cover. */
struct Extent
{
    uint32_t group = 0;
    uint32_t offset = 0;
    uint32_t slots = 0;
};

/** A valid unit, and its slot's offset in its group. */
struct Resident
{
    Unit unit;
    uint32_t offset;
};

/**
 * The FTL's tables, and the rules that keep it from running out of room. It
 * takes no time: the timed FTL and the steady start both work through it.
 */
class Space
{
  public:
    Space(const FtlSettings &given, const Layout &shape, FtlStats &counters,
          std::shared_ptr<VictimPolicy> victims, uint64_t seed);

    /** Maps every unit, in order, by formula. */
    void fill();
    /** The die's first groups after its SLC cache, which fill() fills. */
    uint32_t groupsFilled(uint32_t die) const
    {
        return filled.unitsOn(die, layout.units) / layout.normal.slots;
    }
    /** Makes the map an array, as for a drive that is written all over. */
    void expectManyWrites();
    void expectWrites(uint64_t units) { map.expectChanges(units); }
    void forgetWear();

    Slot slotOf(Unit unit) const { return map.get(unit); }
    bool isFormula() const { return map.isFormula(); }
    /** A host write to the die is some way off, and then near. */
    void expectLater(uint32_t die) const { fetchSoon(&dies[die]); }
    void expect(uint32_t die) const
    {
        const DieSpace &own = dies[die];
        fetchSoon(own.nextGroup);
        reverse.prefetch(own.nextLabel);
    }
    void prefetch(Unit unit) const { map.prefetch(unit); }
    /** What was last written there, whether or not it is still valid. */
    Unit unitAt(uint32_t group, uint32_t offset) const
    {
        return groups[group].byFormula
                   ? filled.unitAt(layout.slotAt(group, offset))
                   : Unit{reverse.get(labelsOf(group) + offset)};
    }

    bool holds(Slot slot, Unit unit) const
    {
        return unit.value < layout.units && map.get(unit) == slot;
    }

    /** The group's valid units from `offset` on. */
    void listValid(uint32_t group, uint32_t offset,
                   std::vector<Resident> &into) const;

    bool accepts(uint32_t die) const
    {
        return slcHasRoom(die) || hostHasRoom(die);
    }

    Stream hostStream(uint32_t die) const
    {
        return slcHasRoom(die) ? Stream::Slc : Stream::Host;
    }
    /** What the stream's next write can cover; no slots if it has no group. */
    Extent peek(uint32_t die, Stream stream) const;
    /** Takes room for `units` in the stream's group. End with programmed(). */
    Extent allocate(uint32_t die, Stream stream, uint32_t units);
    /** `die` is the slot's. */
    void label(uint32_t die, Slot slot, Unit unit)
    {
        const uint64_t at = slot.value + die * Skew;
        reverse.set(at, unit.value);
        // The dies are too many streams for the processor to follow.
        reverse.prefetch(at + Ahead);
    }
    /** False if it was not mapped. */
    bool unmap(Unit unit);
    /** Points the map at `slot`, which lies in `group`. */
    void publish(Unit unit, uint32_t group, Slot slot);
    /** The same for a unit of a victim, unless it has left `from`. */
    bool relocate(Unit unit, uint32_t victim, uint32_t from, uint32_t group,
                  Slot slot)
    {
        if (map.get(unit) != layout.slotAt(victim, from)) {
            return false;
        }
        map.exchange(unit, slot);
        --groups[victim].valid;
        ++groups[group].valid;
        return true;
    }
    void countHostUnits(uint64_t units) { unitsWritten += units; }
    void programmed(uint32_t group, uint32_t wordLines = 1);
    void programFailed(uint32_t group, uint32_t plane);

    /** Has a closed group moved soon; false if that is not news. */
    bool reclaim(uint32_t group);
    /** Dies at their reserve, or with a group that must move. */
    const std::vector<uint32_t> &needyDies();
    bool anyNeedy() const { return !needy.empty(); }
    /** A group to empty whose destination is sure, or NoIndex. */
    uint32_t takeVictim(uint32_t die, bool hostIdle);
    /** A failed program took the destination away. */
    void returnVictim(uint32_t group);
    /** The victim is empty and erased; `retire` if a block was lost. */
    void release(uint32_t group, bool retire);
    /** Too few good groups are left to hold the drive's capacity. */
    bool outOfSpares() const;
    uint64_t groupsLeft() const { return goodGroups; }
    bool hasLostGroups() const { return damaged; }

    Group &operator[](uint32_t group)
    {
        settle();
        return groups[group];
    }
    bool isEmpty(uint32_t group)
    {
        return groups[group].valid <= vacated.size() &&
               (*this)[group].valid == 0;
    }
    uint32_t slotsUsed(uint32_t group) const
    {
        return groups.peek(group).used;
    }
    uint64_t validUnits() const { return mapped; }
    uint64_t freeGroups() const;
    void visit(Archive &archive);
    void visitPolicy(Archive &archive);

  private:
    /** So many labels fill a cache line. */
    static constexpr uint32_t Ahead = 16;
    /**
     * A gap between the dies' labels. Without it, the places being written
     * would lie a power of two apart and evict each other from the caches.
     */
    static constexpr uint64_t Skew = 1024 + Ahead;
    /** Settling so many vacancies takes a tenth of a second. */
    static constexpr size_t MostVacancies = 1 << 22;

    /** A group that closed after so many of the vacancies. */
    struct Closing
    {
        uint32_t vacancies;
        uint32_t group;
    };

    struct alignas(CacheLine) DieSpace
    {
        std::array<uint32_t, 3> open{NoIndex, NoIndex, NoIndex};
        /** A free group is promised to the fold in progress. */
        bool folding = false;
        /** Hints of where it is written next, which may be out of date. */
        const void *nextGroup = nullptr;
        uint64_t nextLabel = 0;
        std::vector<uint32_t> free;
        std::vector<uint32_t> freeSlc;
        /** Full SLC groups, oldest first. */
        std::vector<uint32_t> toFold;
        /** Groups to move whatever the gain: failed, disturbed or cold. */
        std::vector<uint32_t> toMove;
        /** No group of the die has fewer erases. */
        uint32_t leastErases = 0;
        bool collecting = false;
        bool movedLast = false;
        bool listed = false;

        void visit(Archive &archive)
        {
            archive(free, freeSlc, toFold, toMove, open, leastErases,
                    collecting, folding, movedLast, listed);
        }
    };

    bool slcHasRoom(uint32_t die) const
    {
        const DieSpace &own = dies[die];
        return layout.slcGroups > 0 &&
               (own.open[size_t(Stream::Slc)] != NoIndex ||
                !own.freeSlc.empty());
    }

    bool hostHasRoom(uint32_t die) const
    {
        const DieSpace &own = dies[die];
        return own.open[size_t(Stream::Host)] != NoIndex ||
               own.free.size() > layout.reserve + own.folding;
    }

    /**
     * Must come before any look at the index, at a group's valid units, or at
     * whether it is closed. It may move the groups in memory.
     */
    void settle()
    {
        if (!vacated.empty() || !closings.empty()) {
            catchUp();
        }
    }

    uint64_t labelsOf(uint32_t group) const
    {
        return layout.slotAt(group, 0).value + layout.dieOf(group) * Skew;
    }

    void vacate(Slot slot);
    void catchUp();
    void fetchGroup(uint32_t group) const;
    void countVacancy(uint32_t group);
    void fillLastGroup(uint32_t id, uint32_t units);
    uint32_t takeFree(std::vector<uint32_t> &pool);
    void seal(uint32_t group);
    void close(uint32_t group);
    void listClosed(uint32_t group);
    void noteNeed(uint32_t die);
    bool fitsOpenGroup(uint32_t die, uint32_t group) const;
    uint32_t chooseToMove(uint32_t die);
    uint32_t chooseForGain(uint32_t die);
    void watchWear(uint32_t group);

    const FtlSettings &settings;
    const Layout &layout;
    FtlStats &stats;
    std::shared_ptr<VictimPolicy> policy;
    bool leastWornFirst;
    bool movesColdData;

    Stripe filled;
    UnitMap map;
    PackedArray reverse;
    Groups groups;
    std::vector<DieSpace> dies;
    VictimIndex index;
    /**
     * What the groups and the index have yet to learn: who lost a unit, and
     * who closed. Only collection asks, so a drive with room is spared their
     * cache misses, and any other takes them in bunches that overlap.
     */
    Table<uint32_t> vacated;
    std::vector<Closing> closings;
    std::vector<uint32_t> needy;
    Random random;
    uint64_t unitsWritten = 0;
    uint64_t mapped = 0;
    uint64_t goodGroups;
    bool damaged = false;
};

} // namespace gemflash
