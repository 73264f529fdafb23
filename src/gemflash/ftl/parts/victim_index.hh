#pragma once

#include "gemflash/core/index_lists.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * The closed groups whose collection would gain room, for each domain: by
 * cost, by age and by position. Cost is the word lines that the valid units
 * fill.
 */
class VictimIndex
{
  public:
    explicit VictimIndex(const Geometry &shape);

    /** Starts with a run of each domain's groups, which are closed and full.
     */
    void startWith(const std::vector<FormulaLists::Run> &runs)
    {
        byAge.startAs(runs, geometry.groupsPerDomain);
    }
    void makeDense();

    void add(uint32_t group, uint32_t valid);
    void remove(uint32_t group, uint32_t valid);

    /** Prefetches the group's place in its list by cost. */
    void prefetch(uint32_t group) const { byCost.prefetch(group); }
    /** Prefetches what else lowered() will touch; prefetch() comes first. */
    void prefetchMore(uint32_t group, uint32_t valid) const
    {
        if (valid == geometry.normal.slots) {
            position.prefetch(group);
        } else {
            byCost.prefetchNeighbours(group);
        }
    }

    /** The group has just lost a unit, and has `valid` left. */
    void lowered(uint32_t group, uint32_t valid)
    {
        if (valid % geometry.normal.wordLine == 0) {
            const uint32_t cost = valid / geometry.normal.wordLine;
            move(group, cost + 1, cost);
        }
    }

    /** As lowered(), for any number of units. */
    void recount(uint32_t group, uint32_t before, uint32_t valid)
    {
        const uint32_t from = divideUp(before, geometry.normal.wordLine);
        const uint32_t to = divideUp(valid, geometry.normal.wordLine);
        if (from != to) {
            move(group, from, to);
        }
    }

    /** In no order. */
    const std::vector<uint32_t> &candidates(uint32_t domain) const
    {
        return gainful[domain];
    }
    /** These two give positions in candidates(), which must not be empty. */
    size_t cheapest(uint32_t domain);
    size_t oldest(uint32_t domain) const;

    void visit(Archive &archive)
    {
        archive(byCost, byAge, gainful, position, leastCost);
    }

  private:
    /** Changes the group's cost. With `noGain` it is not a candidate. */
    void move(uint32_t group, uint32_t from, uint32_t to);

    const Geometry &geometry;
    /** The cost of a full group. */
    uint32_t noGain;
    /** One list for each domain and cost. */
    FormulaLists byCost;
    /** Every closed group, oldest first, even if it would gain nothing. */
    FormulaLists byAge;
    /** By domain, its candidates; and by group, its position among them. */
    std::vector<std::vector<uint32_t>> gainful;
    FormulaTable<uint32_t> position;
    /** No candidate of the domain costs less. */
    std::vector<uint32_t> leastCost;
};

} // namespace gemflash
