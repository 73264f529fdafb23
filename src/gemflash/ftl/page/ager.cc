#include "gemflash/ftl/page/ager.hh"

#include <algorithm>

namespace gemflash
{

Ager::Ager(PageTables &aged, DomainRotation &order)
    : tables(aged), rotation(order),
      chunk(aged.pacer.enabled()
                ? std::clamp<uint32_t>(aged.geometry.normal.slots / 128, 1,
                                       Mapping::SlotsAtOnce)
                : Mapping::SlotsAtOnce),
      cursors(aged.geometry.domains), gathering(aged.separator.plan.streams()),
      sorters(aged.geometry.domains,
              {aged.geometry, aged.separator, aged.mapping, aged.allocator})
{
    tables.groups.makeDense();
    tables.mapping.makeDense();
    for (uint32_t domain = 0;
         tables.pacer.enabled() && domain < cursors.size(); ++domain) {
        tables.pacer.wantsCollection(domain);
    }
}

/** Calls place(index, count, group, offset) for each run of `total` units. */
template <class Place>
void
Ager::program(uint32_t domain, uint32_t point, size_t total, Place place)
{
    Allocator &allocator = tables.allocator;
    const GroupShape &shape = allocator.shapeOf(point);
    for (size_t done = 0; done < total;) {
        // With no flash to wait for, this need not go row by row.
        const uint32_t count = std::min<size_t>(
            total - done, shape.slots - allocator.peek(domain, point).offset);
        const Extent extent = allocator.allocate(domain, point, count);
        place(done, count, extent.group, extent.offset);
        done += count;
        allocator.programmed(extent.group, extent.slots / shape.wordLine);
        programmed += extent.slots;
    }
}

void
Ager::flush()
{
    for (uint32_t stream = 0; stream < gathering.size(); ++stream) {
        while (!gathering[stream].empty()) {
            serveNeedyDomains();
            placeGathered(stream);
        }
    }
}

void
Ager::placeGathered(uint32_t stream)
{
    std::vector<Unit> &gathered = gathering[stream];
    const uint32_t domain = nextDomain(stream);
    const uint32_t point = rotation.pointIn(domain);
    const auto end =
        gathered.begin() +
        std::min<size_t>(gathered.size(),
                         tables.allocator.peek(domain, point).slots);
    units.assign(gathered.begin(), end);
    gathered.erase(gathered.begin(), end);
    place(domain, point);
}

uint32_t
Ager::nextDomain(uint32_t stream)
{
    lastDomain = rotation.nextDomain(stream);
    if (lastDomain == NoIndex) {
        for (uint32_t domain = 0; domain < cursors.size(); ++domain) {
            collect(domain);
        }
        lastDomain = rotation.nextDomain(stream);
    }
    GEMFLASH_CHECK(lastDomain != NoIndex);
    return lastDomain;
}

void
Ager::place(uint32_t domain, uint32_t point)
{
    tables.groups.countHostUnits(units.size());
    program(domain, point, units.size(),
            [&](size_t at, uint32_t count, uint32_t group, uint32_t offset) {
                const Slot slot = tables.geometry.slotAt(group, offset);
                for (uint32_t i = 0; i < count; ++i) {
                    tables.mapping.publish(units[at + i], group, slot + i);
                }
            });
    if (tables.pacer.enabled()) {
        tables.pacer.wantsCollection(domain);
    }
}

void
Ager::serveNeedyDomains()
{
    if (tables.pacer.enabled()) {
        collect(lastDomain);
    }
    if (tables.victims.anyNeedy()) {
        needy = tables.victims.needyDomains();
        for (const uint32_t domain : needy) {
            collect(domain);
        }
    }
}

/** Until the domain has enough room, or has nothing to gain. */
void
Ager::collect(uint32_t domain)
{
    while (true) {
        uint32_t victim = tables.pacer.victimOf(domain);
        if (victim == NoIndex) {
            victim = tables.victims.take(domain, false);
        }
        if (victim == NoIndex || !tables.victims.goesOn(domain, false)) {
            return;
        }
        moveChunk(domain, victim);
    }
}

void
Ager::moveChunk(uint32_t domain, uint32_t victim)
{
    collected = true;
    residents.clear();
    if (tables.separator.sortsMoves()) {
        moveSorted(domain, victim);
    } else {
        moveInOrder(domain, victim);
    }
    if (cursors[domain] == tables.groups.slotsUsed(victim)) {
        cursors[domain] = 0;
        GEMFLASH_CHECK(tables.groups.isEmpty(victim));
        tables.allocator.release(victim, false);
        tables.victims.finished(victim);
    }
}

void
Ager::moveInOrder(uint32_t domain, uint32_t victim)
{
    // Slots; about as many cache misses as the processor can keep under way.
    constexpr uint32_t Step = 128;
    const uint32_t wordLine = tables.geometry.normal.wordLine;
    const uint32_t end = tables.groups.slotsUsed(victim);
    uint32_t &cursor = cursors[domain];
    for (bool moved = false; cursor < end && !moved;) {
        // In short steps, so that the next step's map entries are on their
        // way from memory while this one's units move.
        for (const uint32_t stop = std::min(cursor + chunk, end);
             cursor < stop;) {
            const uint32_t from =
                std::exchange(cursor, std::min(cursor + Step, stop));
            tables.mapping.listValid(victim, from, cursor, residents);
            tables.mapping.prefetchEntries(victim, cursor,
                                           std::min(cursor + Step, end));
            // Only the victim's last word line is padded.
            const size_t count =
                residents.size() -
                (cursor < end ? residents.size() % wordLine : 0);
            move(victim, Separator::CollectionPoint, residents.data(), count);
            residents.erase(residents.begin(), residents.begin() + count);
            moved |= count > 0;
        }
    }
    if (!residents.empty()) {
        cursor = residents.front().offset;
    }
}

void
Ager::moveSorted(uint32_t domain, uint32_t victim)
{
    MoveSorter &sorter = sorters[domain];
    const auto moveRows = [&](bool wasAdded) {
        for (uint32_t point = sorter.takeRow(victim, wasAdded);
             point != NoIndex; point = sorter.takeRow(victim, wasAdded)) {
            move(victim, point, sorter.row.data(), sorter.row.size());
        }
    };
    const uint32_t end = tables.groups.slotsUsed(victim);
    uint32_t &cursor = cursors[domain];
    const uint32_t from = std::exchange(cursor, std::min(cursor + chunk, end));
    tables.mapping.listValid(victim, from, cursor, residents);
    for (const Resident resident : residents) {
        if (sorter.add(victim, resident)) {
            moveRows(false);
        }
    }
    if (cursor == end) {
        moveRows(true);
    }
}

void
Ager::move(uint32_t victim, uint32_t point, const Resident *first,
           size_t count)
{
    program(tables.geometry.domainOf(victim), point, count,
            [&](size_t at, uint32_t run, uint32_t group, uint32_t offset) {
                tables.mapping.relocateAll(first + at, run, victim, group,
                                           offset);
            });
}

} // namespace gemflash
