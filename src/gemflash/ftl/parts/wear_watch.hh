#pragma once

#include "gemflash/ftl/parts/group_table.hh"

namespace gemflash
{

/** Static wear levelling: finds groups whose cold data keeps them unworn. */
class WearWatch
{
  public:
    /** `spread` is the gap in erases, within a domain, that is tolerated. */
    WearWatch(const Geometry &shape, GroupTable &table, uint32_t spread)
        : geometry(shape), groups(table), mostSpread(spread),
          leastErases(shape.domains)
    {}

    /** The closed group that lags most, if too far behind; else NoIndex. */
    uint32_t laggingBehind(uint32_t erased)
    {
        const uint32_t domain = geometry.domainOf(erased);
        const uint32_t most = groups.erases(erased);
        uint32_t &least = leastErases[domain];
        if (most <= least + mostSpread) {
            return NoIndex;
        }
        uint32_t coldest = NoIndex;
        least = most;
        for (uint32_t id = geometry.firstNormalGroup(domain);
             id < (domain + 1) * geometry.groupsPerDomain; ++id) {
            const Group &group = groups[id];
            if (group.state != Group::State::Retired) {
                least = std::min(least, group.erases);
            }
            if (group.state == Group::State::Closed &&
                (coldest == NoIndex ||
                 group.erases < groups.erases(coldest))) {
                coldest = id;
            }
        }
        return coldest != NoIndex && most > groups.erases(coldest) + mostSpread
                   ? coldest
                   : NoIndex;
    }

    void forgetWear() { std::fill(leastErases.begin(), leastErases.end(), 0); }
    void visit(Archive &archive) { archive(leastErases); }

  private:
    friend struct Version1Tables;

    const Geometry &geometry;
    GroupTable &groups;
    uint32_t mostSpread;
    /** By domain: no group has fewer erases. It spares most scans. */
    std::vector<uint32_t> leastErases;
};

} // namespace gemflash
