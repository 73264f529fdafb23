#pragma once

#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{

/**
 * Every group's state, with an index of those worth collecting.
 *
 * For speed it notes lost units and closed groups in a backlog, and applies
 * that when someone looks. A drive with room never looks, and any other takes
 * the cache misses in bunches that overlap. No caller can see the delay.
 */
class GroupTable
{
  public:
    explicit GroupTable(const Geometry &shape);

    /** Each domain's first normal groups hold so many units, in order. */
    void startFilled(const std::vector<uint64_t> &unitsByDomain);
    /** Keeps all groups in one array, as suits a drive written all over. */
    void makeDense();
    void forgetWear();

    /** Valid until the table's next call. */
    const Group &operator[](uint32_t id)
    {
        settle();
        return groups[id];
    }
    bool isEmpty(uint32_t id)
    {
        // The backlog can lower the count by no more than its own length.
        return groups[id].valid <= vacated.size() && (*this)[id].valid == 0;
    }
    uint32_t slotsUsed(uint32_t id) const { return groups.peek(id).used; }
    uint32_t erases(uint32_t id) const { return groups.peek(id).erases; }
    bool byFormula(uint32_t id) const { return groups.peek(id).byFormula; }
    uint32_t writePointOf(uint32_t id) const
    {
        return groups.peek(id).writePoint;
    }
    /** In host units, since it was filled; 0 until then. */
    uint64_t ageOf(uint32_t id) const
    {
        const Group &group = groups.peek(id);
        return group.state == Group::State::Open || group.programs > 0
                   ? 0
                   : unitsWritten - group.closedAt;
    }
    uint64_t validUnits();

    VictimIndex &index()
    {
        settle();
        return victims;
    }
    Candidates candidates(uint32_t domain, Random &random)
    {
        return {index(),      groups, domain, geometry.normal.slots,
                unitsWritten, random};
    }
    /** Advances the clock by which groups age. */
    void countHostUnits(uint64_t units) { unitsWritten += units; }

    // A group's life, in order.
    void open(uint32_t id, uint32_t writePoint)
    {
        groups[id].state = Group::State::Open;
        groups[id].writePoint = writePoint;
    }
    /** Hands out word lines, which cover `slots`, and returns their offset. */
    uint32_t append(uint32_t id, uint32_t wordLines, uint32_t slots)
    {
        Group &group = groups[id];
        group.programs += wordLines;
        group.used += slots;
        return group.used - slots;
    }
    void seal(uint32_t id) { groups[id].state = Group::State::Sealed; }
    /** True if those were the last programs of a sealed group. */
    bool programmed(uint32_t id, uint32_t wordLines)
    {
        Group &group = groups[id];
        group.programs -= wordLines;
        return group.state == Group::State::Sealed && group.programs == 0;
    }
    void close(uint32_t id);
    void makeVictim(uint32_t id);
    void erased(uint32_t id, bool retire);

    void markBad(uint32_t id, uint32_t lane);
    bool hasFailed(uint32_t id) const { return groups[id].badPlanes != 0; }
    /** The lanes in which the group's block has failed. */
    std::vector<uint32_t> badLanes(uint32_t id) const;

    /** The map now points at one more unit of a group that is not closed. */
    void gainUnit(uint32_t id) { ++groups[id].valid; }
    void loseUnit(uint32_t id)
    {
        prefetch(id);
        vacated.push_back(id);
        if (vacated.size() == LongestBacklog) {
            applyBacklog();
        }
    }
    /** As so many calls of loseUnit(). */
    void loseUnits(uint32_t id, uint32_t units);

    /** As loseUnit() and gainUnit(), for units that leave a victim. */
    void moveUnits(uint32_t victim, uint32_t to, uint32_t units)
    {
        groups[victim].valid -= units;
        groups[to].valid += units;
    }

    void visit(Archive &archive);

  private:
    friend struct Version1Tables;

    /** Applying so many lost units takes a tenth of a second. */
    static constexpr size_t LongestBacklog = 1 << 22;

    struct Closing
    {
        /** The length of `vacated` when the group closed. */
        uint32_t after;
        uint32_t group;
    };

    struct BadBlock
    {
        uint32_t group;
        uint32_t lane;
        void visit(Archive &archive) { archive(group, lane); }
    };

    void settle()
    {
        if (!vacated.empty() || !closings.empty()) {
            applyBacklog();
        }
    }

    void prefetch(uint32_t id) const
    {
        groups.prefetch(id);
        victims.prefetch(id);
    }

    void fillLastGroup(uint32_t id, uint32_t units);
    void applyBacklog();
    void applyLoss(uint32_t id);
    void applyClosing(uint32_t id);

    const Geometry &geometry;
    Groups groups;
    VictimIndex victims;
    uint64_t unitsWritten = 0;
    /** Only of groups that span dies, where the plane does not tell. */
    std::vector<BadBlock> badBlocks;
    // The backlog: the group of each lost unit, and the groups that closed.
    Table<uint32_t> vacated;
    std::vector<Closing> closings;
};

} // namespace gemflash
