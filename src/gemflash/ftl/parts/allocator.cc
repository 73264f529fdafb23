#include "gemflash/ftl/parts/allocator.hh"

#include <algorithm>
#include <numeric>

namespace gemflash
{

Allocator::Allocator(const FtlSettings &settings, const Geometry &shape,
                     GroupTable &table, FtlStats &counters,
                     std::vector<WritePoint> writePoints)
    : geometry(shape), groups(table), stats(counters),
      leastWornFirst(settings.wear_leveling != "none"),
      points(std::move(writePoints)), pointCount(points.size()),
      domains(shape.domains),
      open(size_t(shape.domains) * pointCount, NoIndex),
      good(shape.normalGroups())
{
    for (uint32_t domain = 0; domain < domains.size(); ++domain) {
        Domain &own = domains[domain];
        const uint32_t first = geometry.firstNormalGroup(domain);
        own.freeSlc.resize(geometry.slcGroups);
        own.free.resize(geometry.groupsPerDomain - geometry.slcGroups);
        std::iota(own.freeSlc.begin(), own.freeSlc.end(),
                  first - geometry.slcGroups);
        std::iota(own.free.begin(), own.free.end(), first);
    }
}

void
Allocator::startFilled(const std::vector<uint64_t> &unitsByDomain,
                       uint32_t point)
{
    groups.startFilled(unitsByDomain);
    for (uint32_t domain = 0; domain < domains.size(); ++domain) {
        std::vector<uint32_t> &free = domains[domain].free;
        const uint32_t taken =
            divideUp(unitsByDomain[domain], geometry.normal.slots);
        if (taken > 0 &&
            groups.slotsUsed(free[taken - 1]) < geometry.normal.slots) {
            open[size_t(domain) * pointCount + point] = free[taken - 1];
        }
        free.erase(free.begin(), free.begin() + taken);
        free.shrink_to_fit();
        if (observer) {
            observer->groupTaken(domain);
        }
    }
}

bool
Allocator::mayOpen(uint32_t domain, uint32_t point) const
{
    const Domain &own = domains[domain];
    const WritePoint &rules = points[point];
    return (rules.slc ? own.freeSlc : own.free).size() >
           rules.reserve + (rules.reserve > 0 && own.promised);
}

bool
Allocator::hostHasRoom(uint32_t domain) const
{
    for (uint32_t point = 0; point < pointCount; ++point) {
        if (points[point].reserve > 0 && !hasRoom(domain, point)) {
            return false;
        }
    }
    return true;
}

uint32_t
Allocator::pointForMoves(uint32_t domain, uint32_t point) const
{
    for (uint32_t other = 0; !hasRoom(domain, point) && other < pointCount;
         ++other) {
        point = points[other].moves ? other : point;
    }
    return point;
}

uint64_t
Allocator::openRoom(uint32_t domain, bool onlyForMoves) const
{
    uint64_t room = 0;
    for (uint32_t point = 0; point < pointCount; ++point) {
        const uint32_t group = openGroup(domain, point);
        if (group != NoIndex && !points[point].slc &&
            (points[point].moves || !onlyForMoves)) {
            room += geometry.normal.slots - groups.slotsUsed(group);
        }
    }
    return room;
}

Extent
Allocator::peek(uint32_t domain, uint32_t point) const
{
    if (!hasRoom(domain, point)) {
        return {};
    }
    const GroupShape &shape = shapeOf(point);
    const uint32_t group = openGroup(domain, point);
    const uint32_t offset = group == NoIndex ? 0 : groups.slotsUsed(group);
    // A write ends with its row, so that the lanes come back into step.
    return {group, offset,
            points[point].writesRows ? shape.row - offset % shape.row
                                     : shape.wordLine};
}

uint32_t
Allocator::openNew(uint32_t domain, uint32_t point)
{
    Domain &own = domains[domain];
    std::vector<uint32_t> &pool = points[point].slc ? own.freeSlc : own.free;
    auto taken = pool.begin();
    if (leastWornFirst && groups.erases(*taken) > 0) {
        taken = std::min_element(
            pool.begin(), pool.end(), [this](uint32_t one, uint32_t other) {
                return groups.erases(one) < groups.erases(other);
            });
    }
    const uint32_t group = *taken;
    pool.erase(taken);
    groups.open(group, point);
    open[size_t(domain) * pointCount + point] = group;
    if (observer) {
        observer->groupTaken(domain);
    }
    return group;
}

Extent
Allocator::allocate(uint32_t domain, uint32_t point, uint32_t units)
{
    uint32_t group = openGroup(domain, point);
    if (group == NoIndex) {
        group = openNew(domain, point);
    }
    const GroupShape &shape = shapeOf(point);
    const uint32_t wordLines = (units + shape.wordLine - 1) / shape.wordLine;
    const uint32_t slots = wordLines * shape.wordLine;
    const uint32_t offset = groups.append(group, wordLines, slots);
    stats.paddedUnits += slots - units;
    stats.programmedBytes += uint64_t(slots) * geometry.unitBytes;
    if (offset + slots == shape.slots) {
        seal(group);
    }
    return {group, offset, slots};
}

/** Takes the group from its write point, if one still has it open. */
void
Allocator::seal(uint32_t group)
{
    uint32_t *own = &open[size_t(geometry.domainOf(group)) * pointCount];
    for (uint32_t point = 0; point < pointCount; ++point) {
        if (own[point] == group) {
            own[point] = NoIndex;
            groups.seal(group);
        }
    }
}

void
Allocator::close(uint32_t group)
{
    groups.close(group);
    if (observer) {
        observer->groupClosed(group);
    }
}

void
Allocator::closeEarly(uint32_t domain, uint32_t point)
{
    if (const uint32_t group = openGroup(domain, point); group != NoIndex) {
        seal(group);
        programmed(group, 0);
    }
}

void
Allocator::programFailed(uint32_t group, uint32_t lane)
{
    groups.markBad(group, lane);
    damaged = true;
    seal(group);
}

void
Allocator::release(uint32_t group, bool retire)
{
    const bool slc = geometry.isSlc(group);
    groups.erased(group, retire);
    ++stats.collections;
    if (retire) {
        good -= !slc;
        damaged = true;
    } else {
        Domain &own = domains[geometry.domainOf(group)];
        (slc ? own.freeSlc : own.free).push_back(group);
    }
}

void
Allocator::visit(Archive &archive)
{
    std::vector<uint32_t> stored = open;
    archive(domains, stored, good, damaged);
    const size_t each = stored.size() / domains.size();
    if (each > pointCount) {
        throw InputError(format("the saved state keeps %zu groups open in a "
                                "domain, but this drive only %u; use the "
                                "settings that it was saved with",
                                each, pointCount));
    }
    for (size_t domain = 0; domain < domains.size(); ++domain) {
        std::copy_n(&stored[domain * each], each, &open[domain * pointCount]);
    }
}

uint64_t
Allocator::freeGroups() const
{
    uint64_t total = 0;
    for (const Domain &own : domains) {
        total += own.free.size();
    }
    return total;
}

} // namespace gemflash
