#include "gemflash/ftl/parts/victim_index.hh"

namespace gemflash
{

VictimIndex::VictimIndex(const Layout &shape)
    : layout(shape), noGain(shape.normal.slots / shape.normal.wordLine),
      byCost(size_t(shape.dies) * noGain,
             size_t(shape.dies) * shape.groupsPerDie),
      byAge(shape.dies, size_t(shape.dies) * shape.groupsPerDie),
      gainful(shape.dies),
      position(size_t(shape.dies) * shape.groupsPerDie, NoIndex),
      leastCost(shape.dies, noGain)
{}

void
VictimIndex::makeDense()
{
    byCost.makeDense();
    byAge.makeDense();
    position.makeDense();
}

void
VictimIndex::add(uint32_t group, uint32_t valid)
{
    byAge.pushBack(layout.dieOf(group), group);
    move(group, noGain, divideUp(valid, layout.normal.wordLine));
}

void
VictimIndex::remove(uint32_t group, uint32_t valid)
{
    byAge.remove(layout.dieOf(group), group);
    move(group, divideUp(valid, layout.normal.wordLine), noGain);
}

void
VictimIndex::move(uint32_t group, uint32_t from, uint32_t to)
{
    const uint32_t die = layout.dieOf(group);
    const size_t lists = size_t(die) * noGain;
    std::vector<uint32_t> &all = gainful[die];
    if (from != noGain) {
        byCost.remove(lists + from, group);
    } else if (to != noGain) {
        position[group] = all.size();
        all.push_back(group);
    }
    if (to != noGain) {
        byCost.pushBack(lists + to, group);
        leastCost[die] = std::min(leastCost[die], to);
    } else if (from != noGain) {
        all[position[group]] = all.back();
        position[all.back()] = position[group];
        all.pop_back();
        position[group] = NoIndex;
    }
}

size_t
VictimIndex::cheapest(uint32_t die)
{
    const size_t lists = size_t(die) * noGain;
    while (byCost.front(lists + leastCost[die]) == NoIndex) {
        ++leastCost[die];
    }
    return position[byCost.front(lists + leastCost[die])];
}

size_t
VictimIndex::oldest(uint32_t die) const
{
    uint32_t group = byAge.front(die);
    while (position[group] == NoIndex) {
        group = byAge.next(group);
    }
    return position[group];
}

} // namespace gemflash
