#include "gemflash/ftl/parts/victim_index.hh"

namespace gemflash
{

VictimIndex::VictimIndex(const Geometry &shape)
    : geometry(shape), noGain(shape.normal.slots / shape.normal.wordLine),
      byCost(size_t(shape.domains) * noGain,
             size_t(shape.domains) * shape.groupsPerDomain),
      byAge(shape.domains, size_t(shape.domains) * shape.groupsPerDomain),
      gainful(shape.domains),
      position(size_t(shape.domains) * shape.groupsPerDomain, NoIndex),
      leastCost(shape.domains, noGain)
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
    byAge.pushBack(geometry.domainOf(group), group);
    move(group, noGain, divideUp(valid, geometry.normal.wordLine));
}

void
VictimIndex::remove(uint32_t group, uint32_t valid)
{
    byAge.remove(geometry.domainOf(group), group);
    move(group, divideUp(valid, geometry.normal.wordLine), noGain);
}

void
VictimIndex::move(uint32_t group, uint32_t from, uint32_t to)
{
    const uint32_t domain = geometry.domainOf(group);
    const size_t lists = size_t(domain) * noGain;
    std::vector<uint32_t> &all = gainful[domain];
    if (from != noGain) {
        byCost.remove(lists + from, group);
    } else if (to != noGain) {
        position[group] = all.size();
        all.push_back(group);
    }
    if (to != noGain) {
        byCost.pushBack(lists + to, group);
        leastCost[domain] = std::min(leastCost[domain], to);
    } else if (from != noGain) {
        all[position[group]] = all.back();
        position[all.back()] = position[group];
        all.pop_back();
        position[group] = NoIndex;
    }
}

size_t
VictimIndex::cheapest(uint32_t domain)
{
    const size_t lists = size_t(domain) * noGain;
    while (byCost.front(lists + leastCost[domain]) == NoIndex) {
        ++leastCost[domain];
    }
    return position[byCost.front(lists + leastCost[domain])];
}

size_t
VictimIndex::oldest(uint32_t domain) const
{
    uint32_t group = byAge.front(domain);
    while (position[group] == NoIndex) {
        group = byAge.next(group);
    }
    return position[group];
}

} // namespace gemflash
