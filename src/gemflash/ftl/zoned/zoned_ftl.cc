#include "gemflash/ftl/zoned/zoned_ftl.hh"

#include <numeric>

namespace gemflash
{

ZonedFtl::ZonedFtl(const FtlContext &context)
    : BasicFtl(context), firstUnit{plan.zones.first.value /
                                   geometry.unitSectors},
      zoneUnits(plan.zones.size / geometry.unitSectors),
      capacity(plan.zones.capacity / geometry.unitSectors),
      groupsPerZone(divideUp(capacity, geometry.normal.slots)),
      foreignGroups(plan.conventional
                        ? plan.conventional->geometry.groupsPerDomain -
                              geometry.slcGroups
                        : 0),
      zones(plan.zones.count), lastUses(geometry.groups()), groups(geometry),
      allocator(settings, geometry, groups, stats,
                std::vector<WritePoint>(zones.size() / geometry.domains)),
      tools{ops, groups, allocator, stats, 0, Transaction::Priority::Ordered}
{
    if (context.options.victimPolicy && !plan.conventional) {
        refuseSetting("ftl.mapping", "zoned chooses no victims; drop the "
                                     "victim policy, or use page");
    }
    spareWhenNew = int64_t(geometry.normalGroups() / geometry.domains) -
                   foreignGroups -
                   int64_t(zones.size() / geometry.domains * groupsPerZone);
    for (uint32_t id = 0; id < geometry.domains; ++id) {
        domains.push_back({Eraser(tools), spareWhenNew});
    }
    deriveSpaceStats(
        [this] {
            return std::accumulate(
                zones.begin(), zones.end(), 0.0,
                [](double sum, const Zone &zone) { return sum + zone.data; });
        },
        allocator);
}

void
ZonedFtl::precondition(const StartOptions &options)
{
    const uint32_t filled = options.precondition == "empty" ? 0 : zones.size();
    const uint64_t taken =
        foreignGroups + uint64_t(filled / geometry.domains) * groupsPerZone;
    if (taken > 0) {
        allocator.startFilled(
            std::vector<uint64_t>(geometry.domains,
                                  taken * geometry.normal.slots),
            0);
    }
    const StartingState state = ownStartingState();
    for (uint32_t id = 0; id < filled; ++id) {
        Zone &zone = zones[id];
        const uint32_t first = geometry.firstNormalGroup(domainOf(id)) +
                               foreignGroups + pointOf(id) * groupsPerZone;
        for (uint32_t i = 0; i < groupsPerZone; ++i) {
            takeGroup(id, first + i);
            state.markGroup(first + i);
        }
        zone.sent = zone.stored = zone.data = capacity;
    }
}

/**
 * Zones that were written in step would all wait for the same die. So a zone
 * starts in the middle of the widest gap between those being written.
 */
void
ZonedFtl::chooseTurn(uint32_t id)
{
    const GroupShape &shape = geometry.normal;
    const uint32_t dies = geometry.stripeDies;
    std::vector<uint32_t> &begun = domains[domainOf(id)].begun;
    const auto hasEnded = [&](uint32_t other) {
        return zones[other].sent % capacity == 0;
    };
    begun.erase(std::remove_if(begun.begin(), begun.end(), hasEnded),
                begun.end());
    if (begun.size() >= dies) {
        begun.erase(begun.begin());
    }
    std::vector<uint32_t> next;
    next.reserve(begun.size() + 1);
    for (const uint32_t other : begun) {
        next.push_back((zones[other].sent + zones[other].turn) % shape.stripe /
                       shape.row);
    }
    begun.push_back(id);
    if (next.empty()) {
        return;
    }
    std::sort(next.begin(), next.end());
    next.push_back(next.front() + dies);
    size_t widest = 1;
    for (size_t at = 2; at < next.size(); ++at) {
        widest = next[at] - next[at - 1] > next[widest] - next[widest - 1]
                     ? at
                     : widest;
    }
    zones[id].turn = (next[widest - 1] + next[widest]) / 2 % dies * shape.row;
}

void
ZonedFtl::takeGroup(uint32_t id, uint32_t group)
{
    std::vector<uint32_t> &own = zones[id].groups;
    lastUses[group] = {unitAt(id, own.size() * geometry.normal.slots),
                       zones[id].turn};
    own.push_back(group);
}

void
ZonedFtl::visit(Archive &archive)
{
    archive(zones, lastUses, groups, allocator, ops.blocks);
    for (Domain &domain : domains) {
        archive(domain.spare, domain.begun);
    }
}

Slot
ZonedFtl::slotOf(Unit unit) const
{
    const Zone &zone = zones[(unit - firstUnit) / zoneUnits];
    const uint32_t offset = (unit - firstUnit) % zoneUnits;
    const Divisor &slots = geometry.normal.slots;
    return offset < std::min(zone.stored, zone.data)
               ? geometry.slotAt(zone.groups[offset / slots],
                                 turned(offset % slots, zone.turn))
               : Unmapped;
}

bool
ZonedFtl::read(Unit unit, uint64_t token, Issuer issuer)
{
    const Slot slot = slotOf(unit);
    if (slot != Unmapped) {
        hostReads.read(unit, slot, token, issuer);
    }
    return slot != Unmapped;
}

bool
ZonedFtl::program(uint32_t id, uint32_t slots, uint32_t units, const Tag *tags,
                  Issuer issuer)
{
    if (!allocator.hasRoom(domainOf(id), pointOf(id))) {
        return false;
    }
    Zone &zone = zones[id];
    if (zone.sent == 0) {
        chooseTurn(id);
    }
    const Extent extent = allocator.allocate(domainOf(id), pointOf(id), slots);
    if (extent.offset == 0) {
        takeGroup(id, extent.group);
    }
    const OpBuilder::Site site = ops.siteOf(extent.group);
    const uint32_t wordLine = geometry.normal.wordLine;
    for (uint32_t first = 0; first < slots; first += wordLine) {
        FlashOp &op = ops.program(
            site, turned(extent.offset + first, zone.turn),
            first < units ? FlashOp::Owner::Host : FlashOp::Owner::Collection);
        op.worker = id;
        op.token = zone.sent + first;
        for (uint32_t i = first; i < first + wordLine && i < units; ++i) {
            ops.addMember(
                op, i - first, {unitAt(id, zone.sent + i), 0, issuer},
                tags ? tags + size_t(i) * geometry.unitSectors : nullptr);
        }
        zone.arrived.push_back(false);
        ops.send(op, tools.priority);
    }
    zone.sent += slots;
    zone.data += units;
    stats.hostUnits += units;
    stats.paddedUnits += slots - units;
    return true;
}

void
ZonedFtl::release(uint32_t id)
{
    const std::vector<uint32_t> old = std::exchange(zones[id], {}).groups;
    Domain &domain = domains[domainOf(id)];
    allocator.closeEarly(domainOf(id), pointOf(id));
    for (const uint32_t group : old) {
        domain.erasures.push_back({group, id, group == old.back()});
    }
    if (old.empty()) {
        observer->zoneErased(id);
    }
    erase(domain);
}

void
ZonedFtl::erase(Domain &domain)
{
    while (!domain.eraser.busy() && !domain.erasures.empty()) {
        groups.makeVictim(domain.erasures.front().group);
        if (domain.eraser.start(domain.erasures.front().group)) {
            erased(domain);
        }
    }
}

void
ZonedFtl::erased(Domain &domain)
{
    const Erasure ended = domain.erasures.front();
    domain.erasures.pop_front();
    domain.spare -= groups[ended.group].state == Group::State::Retired;
    // Some zone must now go without: this one, or else the emptiest.
    while (domain.spare < 0) {
        const auto held = [this](uint32_t id) {
            return zones[id].failed ? SIZE_MAX : zones[id].groups.size();
        };
        uint32_t loser = ended.zone;
        for (uint32_t id = domainOf(loser); id < zones.size();
             id += geometry.domains) {
            loser = held(id) < held(loser) ? id : loser;
        }
        fail(loser);
    }
    if (ended.isLast) {
        observer->zoneErased(ended.zone);
    }
}

/** It keeps the groups that it has, so that they can still be read. */
void
ZonedFtl::fail(uint32_t id)
{
    Zone &zone = zones[id];
    zone.failed = true;
    domains[domainOf(id)].spare += groupsPerZone - int64_t(zone.groups.size());
    observer->zoneFailed(id);
}

void
ZonedFtl::programEnded(const FlashOp &program)
{
    const uint32_t id = program.worker;
    Zone &zone = zones[id];
    allocator.programEnded(program);
    if (zone.failed) {
        return;
    }
    if (program.failed) {
        GEMFLASH_LOG(log, "a program failed in zone %u", id);
        ++stats.grownBadBlocks;
        fail(id);
        return;
    }
    std::vector<uint8_t> &arrived = zone.arrived;
    arrived[(program.token - zone.stored) / geometry.normal.wordLine] = true;
    const auto gap = std::find(arrived.begin(), arrived.end(), false);
    if (gap != arrived.begin()) {
        zone.stored += (gap - arrived.begin()) * geometry.normal.wordLine;
        arrived.erase(arrived.begin(), gap);
        observer->zoneStored(id, program);
    }
}

void
ZonedFtl::finished(Transaction &transaction)
{
    FlashOp &op = returned(transaction);
    Domain &domain = domains[geometry.domainOf(op)];
    bool released = false;
    if (op.kind == Transaction::Kind::Read) {
        client.unitsRead(op);
    } else if (op.kind == Transaction::Kind::Erase) {
        released = domain.eraser.eraseEnded(op);
    } else {
        programEnded(op);
    }
    ops.retire(op);
    if (released || domain.eraser.readRetired()) {
        erased(domain);
        erase(domain);
    }
    dispatch();
}

DriveHealth
ZonedFtl::health() const
{
    if (!allocator.isDamaged()) {
        return {};
    }
    int64_t spare = 0;
    for (const Domain &domain : domains) {
        spare += domain.spare;
    }
    const int64_t whenNew = spareWhenNew * geometry.domains;
    return {whenNew > 0 ? std::min(1.0, double(spare) / double(whenNew)) : 0,
            false};
}

StartingState
ZonedFtl::ownStartingState() const
{
    return {ops, [this](uint32_t id) {
                return id % geometry.groupsPerDomain <
                               geometry.slcGroups + foreignGroups
                           ? 0
                           : groups.slotsUsed(id);
            }};
}

void
ZonedFtl::offerStartingTags() const
{
    ownStartingState().offerTags([this](uint32_t group, uint32_t at) {
        const auto [first, turn] = lastUses[group];
        return first + turned(at, geometry.normal.stripe - turn);
    });
}

} // namespace gemflash
