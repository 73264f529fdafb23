#pragma once

#include "gemflash/core/index_lists.hh"
#include "gemflash/ftl/layout.hh"

namespace gemflash
{

/**
 * The closed groups whose collection would gain room, for each die: by cost,
 * by age and by position. Cost is the word lines that the valid units fill.
 */
class VictimIndex
{
  public:
    explicit VictimIndex(const Layout &shape);

    /** Starts with a run of each die's groups, which are closed and full. */
    void startWith(const std::vector<FormulaLists::Run> &runs)
    {
        byAge.startAs(runs, layout.groupsPerDie);
    }
    void makeDense();

    void add(uint32_t group, uint32_t valid);
    void remove(uint32_t group, uint32_t valid);

    void prefetch(uint32_t group) const { byCost.prefetch(group); }
    /** For lowered(), once prefetch() has had its time. */
    void prefetchMore(uint32_t group, uint32_t valid) const
    {
        if (valid == layout.normal.slots) {
            position.prefetch(group);
        } else {
            byCost.prefetchNeighbours(group);
        }
    }

    /** The group has just lost a unit, and has `valid` left. */
    void lowered(uint32_t group, uint32_t valid)
    {
        if (valid % layout.normal.wordLine == 0) {
            const uint32_t cost = valid / layout.normal.wordLine;
            move(group, cost + 1, cost);
        }
    }

    /** In no order. */
    const std::vector<uint32_t> &candidates(uint32_t die) const
    {
        return gainful[die];
    }
    /** These two give positions in candidates(), which must not be empty. */
    size_t cheapest(uint32_t die);
    size_t oldest(uint32_t die) const;

    void visit(Archive &archive)
    {
        archive(byCost, byAge, gainful, position, leastCost);
    }

  private:
    /** `noGain` as either cost means not a candidate. */
    void move(uint32_t group, uint32_t from, uint32_t to);

    const Layout &layout;
    uint32_t noGain;
    FormulaLists byCost;
    /** Has the closed groups with no gain too, to keep their places. */
    FormulaLists byAge;
    std::vector<std::vector<uint32_t>> gainful;
    FormulaTable<uint32_t> position;
    /** No candidate of the die costs less. */
    std::vector<uint32_t> leastCost;
};

} // namespace gemflash
