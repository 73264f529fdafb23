#include "gemflash/ftl/page/page_ftl.hh"

#include <utility>

#include "gemflash/ftl/lookahead.hh"
#include "gemflash/ftl/page/steady_start.hh"
#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash
{

PageFtl::PageFtl(const FtlContext &context, bool onDemand)
    : BasicFtl(context), tables(context, stats),
      writer(settings, ops, tables, stats),
      collector({ops, tables.groups, tables.allocator, stats,
                 Separator::CollectionPoint,
                 settings.gc_preemptible ? Transaction::Priority::Ordered
                                         : Transaction::Priority::Urgent},
                tables.mapping, tables.victims, tables.pacer, tables.separator,
                settings.copyback, *this, log),
      idle(settings.gc_idle_blocks > 0 || settings.slc_blocks > 0 ||
               tables.pacer.watchesHost(),
           settings.idle_delay),
      groupsNeeded(groupsToHold(geometry, plan)), stalls(plan.streams(), stats)
{
    if (onDemand) {
        demandMap.emplace(context, tables.mapping, ops, hostReads, stats);
    }
    if (geometry.parityDies > 0) {
        parity.emplace(ops, tables.groups, tables.allocator, stats);
    }
    context.lookahead.watch(geometry, tables.mapping.unitMap(), written);
    deriveSpaceStats([this] { return tables.mapping.validUnits(); },
                     tables.allocator);
}

StartingState::UnitAt
PageFtl::startingUnits() const
{
    return [this](uint32_t group, uint32_t offset) {
        return tables.mapping.unitAt(group, offset);
    };
}

void
PageFtl::offerStartingTags() const
{
    startingState(tables.groups).offerTags(startingUnits());
}

void
PageFtl::precondition(const StartOptions &options)
{
    if (options.precondition == "empty" ||
        options.precondition == "workload") {
        return;
    }
    // A formula fills all the dies alike, and knows nothing of their owners.
    const bool byFormula = plan.sets.size() == 1;
    if (byFormula) {
        tables.fill();
    } else {
        fillByWriting(tables, writer.rotation, options.progress);
    }
    if (options.precondition == "steady") {
        reachSteadyState(tables, writer.rotation, plan.hostUnits,
                         settings.steady_passes, options);
    }
    if (options.precondition == "steady" || !byFormula) {
        markAged();
        return;
    }
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        startingState(tables.groups)
            .markFilled(domain,
                        tables.unitsFilled(domain) / geometry.normal.slots);
    }
}

void
PageFtl::age(AgeingLoad &load)
{
    ageWith(load, tables, writer.rotation, plan.hostUnits,
            settings.steady_passes);
    markAged();
    takeUpTables();
}

void
PageFtl::markAged()
{
    stats.reset();
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        startingState(tables.groups).markProgrammed(domain);
    }
}

/** Brings the timed parts into line with tables made without them. */
void
PageFtl::takeUpTables()
{
    offerStartingTags();
    collector.adoptVictims();
    victimsWait = collector.activeDomains() > 0;
    if (parity) {
        parity->adoptOpenStripes(startingUnits());
    }
    for (uint32_t domain = 0; pacesWrites() && domain < geometry.domains;
         ++domain) {
        tables.pacer.wantsCollection(domain);
    }
}

void
PageFtl::visit(Archive &archive)
{
    archive(tables, ops.blocks, writer.rotation, hostReads, worn);
}

void
PageFtl::start(EventQueue &events)
{
    join(events);
    tables.pacer.watch(*this);
    if (demandMap) {
        demandMap->start(events);
    }
    takeUpTables();
}

void
PageFtl::visitCheckpoint(Archive &archive)
{
    visit(archive);
    archive(collector, written, stalls, idle);
    if (demandMap) {
        archive(*demandMap);
    } else {
        // Version 1 had a demand map's `owing` and `owed` in any case.
        archive.version1Padding(sizeof(bool) + sizeof(uint64_t));
    }
    tables.victims.visitPolicy(archive);
    writer.rotation.visitPolicy(archive);
    tables.pacer.visitPolicy(archive);
    if (archive.version() >= 2) {
        archive(victimsWait);
    }
    if (parity) {
        archive(*parity);
    }
    if (archive.loading()) {
        if (idle.nextCheck() != Never) {
            schedule(idle.nextCheck(), IdleCheck);
        }
        offerStartingTags();
    }
}

bool
PageFtl::read(Unit unit, uint64_t token, Issuer issuer)
{
    noteHostActivity();
    const Slot slot = tables.mapping.slotOf(unit);
    if (slot == Unmapped) {
        return false;
    }
    if (demandMap) {
        demandMap->read(unit, slot, token, issuer);
    } else {
        hostReads.read(unit, slot, token, issuer);
    }
    return true;
}

Unit
PageFtl::readRun(Unit unit, Unit end, uint64_t token, Issuer issuer)
{
    if (demandMap) {
        return unit;
    }
    noteHostActivity();
    return hostReads.readRun(tables.mapping, unit, end, token, issuer);
}

size_t
PageFtl::write(const UnitWrite *units, size_t count)
{
    const auto programMap = [this](const UnitWrite *pages, size_t offered) {
        return program(pages, offered, FlashOp::Owner::Map);
    };
    noteHostActivity();
    if (worn || stalls.blocked(units[0].stream) ||
        (demandMap && !demandMap->writeBack(programMap))) {
        return 0;
    }
    // Prefetch the entries that will change. A lone unit's were prefetched
    // when its request came.
    for (size_t i = 0; count > 1 && i < count; ++i) {
        tables.mapping.unitMap().prefetch(units[i].unit);
        written.prefetch(units[i].unit);
    }
    const size_t taken = program(units, count, FlashOp::Owner::Host);
    if (taken > 0 && demandMap) {
        demandMap->hostWrote();
    }
    tables.groups.countHostUnits(taken);
    countHostWrites(units, taken);
    return taken;
}

size_t
PageFtl::program(const UnitWrite *units, size_t count, FlashOp::Owner owner)
{
    const size_t taken = writer.program(units, count, owner);
    if (victimsWait || (taken == 0 && pacesWrites())) {
        victimsWait = false;
        collector.serveAllDomains();
    } else if (pacesWrites()) {
        collector.serve(writer.lastDomain);
    }
    collector.serveNeedyDomains();
    if (taken == 0) {
        stalls.foundNoRoom(units[0].stream, now());
        checkEndOfLife();
    } else {
        stalls.foundRoom(units[0].stream, now());
    }
    return taken;
}

Time
PageFtl::admit(uint32_t set, uint64_t units, double backlog)
{
    return worn || writer.rotation.nextIsCached(set * plan.hostStreams)
               ? now()
               : tables.pacer.admit(set, now(), units, backlog);
}

const DieSet &
PageFtl::diesFor(uint16_t placement) const
{
    return writer.rotation.diesOf(PlacementLayout::groupChoiceOf(placement) *
                                  plan.hostStreams);
}

uint64_t
PageFtl::slotsLeftFor(uint16_t placement) const
{
    const DieSet &dies = diesFor(placement);
    const uint32_t point =
        tables.separator.pointOf(Issuer::handleOf(placement));
    uint64_t slots = 0;
    for (uint32_t domain = dies.firstDomain; domain < dies.endDomain;
         ++domain) {
        slots += geometry.normal.slots -
                 tables.allocator.peek(domain, point).offset;
    }
    return slots;
}

void
PageFtl::renewUnitOf(uint16_t placement)
{
    const DieSet &dies = diesFor(placement);
    for (uint32_t domain = dies.firstDomain; domain < dies.endDomain;
         ++domain) {
        tables.allocator.closeEarly(
            domain, tables.separator.pointOf(Issuer::handleOf(placement)));
    }
}

void
PageFtl::trim(Unit unit)
{
    noteHostActivity();
    if (tables.mapping.unmap(unit)) {
        ++stats.trimmedUnits;
        hostReads.setLost(unit, false);
        unitMoved(unit);
        noteRoomChanged();
    }
}

void
PageFtl::trimRange(Unit first, Unit end)
{
    // A demand map counts a look-up for each unit of a short trim, and for
    // each translation page of a longer one.
    if (demandMap && end - first <= demandMap->endOfPage({0}).value) {
        Ftl::trimRange(first, end);
        return;
    }
    noteHostActivity();
    hostReads.forgetLost(first, end);
    while (first < end) {
        const Unit next =
            demandMap ? std::min(end, demandMap->endOfPage(first)) : end;
        if (const uint64_t freed = tables.mapping.unmapRange(first, next)) {
            stats.trimmedUnits += freed;
            unitMoved(first);
            noteRoomChanged();
        }
        first = next;
    }
}

void
PageFtl::finished(Transaction &transaction)
{
    FlashOp &op = returned(transaction);
    if (op.kind != Transaction::Kind::Read) {
        writeEnded(op);
    } else if (FlashOp *read = parity ? throughParity(op) : &op) {
        readEnded(*read);
    }
    dispatch();
}

/** The read that this one's end completes, or null while it is rebuilt. */
FlashOp *
PageFtl::throughParity(FlashOp &read)
{
    if (read.owner != FlashOp::Owner::Parity) {
        return read.failed && !read.lost ? parity->rebuild(read, now())
                                         : &read;
    }
    FlashOp *rebuilt = parity->helperEnded(read, now());
    ops.retire(read);
    return rebuilt;
}

void
PageFtl::readEnded(FlashOp &read)
{
    const uint32_t group = read.group;
    if (read.owner == FlashOp::Owner::Host) {
        client.unitsRead(read);
    } else if (read.owner == FlashOp::Owner::Collection) {
        collector.readEnded(read);
    } else {
        demandMap->pageArrived(read);
    }
    if (read.readsBadly) {
        collector.reclaim(group);
    }
    ops.retire(read);
    collector.readRetired(group);
    if (stalls.anyBlocked()) {
        checkEndOfLife();
    }
}

void
PageFtl::writeEnded(FlashOp &write)
{
    if (parity && write.kind == Transaction::Kind::Program) {
        parity->programEnded(write);
    }
    if (write.owner == FlashOp::Owner::Collection) {
        collector.writeEnded(write);
    } else if (write.owner != FlashOp::Owner::Parity) {
        programEnded(write);
    }
    if (pacesWrites() && tables.allocator.isDamaged()) {
        // A failed group's room is lost, and it must pass a waiting victim.
        collector.serve(geometry.domainOf(write));
    }
    ops.retire(write);
    collector.serveNeedyDomains();
    checkEndOfLife();
    client.writesChanged();
}

/** For a program of the host's units, or of translation pages. */
void
PageFtl::programEnded(const FlashOp &program)
{
    const bool forHost = program.owner == FlashOp::Owner::Host;
    if (program.failed) {
        GEMFLASH_LOG(log, "a program failed in group %u", program.group);
        tables.allocator.programFailed(program.group,
                                       geometry.laneOf(program));
    }
    Slot slot = program.first;
    for (const FlashOp::Member &member : program.members) {
        const uint32_t token = HostWriter::tokenOf(member);
        if (!program.failed && (!forHost || client.isCurrent(token))) {
            tables.mapping.publish(member.unit, program.group, slot);
            hostReads.setLost(member.unit, HostWriter::isLost(member));
            unitMoved(member.unit);
        }
        if (forHost) {
            client.unitWritten(token, program);
        } else if (program.failed) {
            demandMap->programFailed(member.unit);
        }
        slot = slot + 1;
    }
    tables.allocator.programmed(program.group);
}

void
PageFtl::unitMoved(Unit unit)
{
    if (demandMap && unit.value < plan.hostUnits) {
        demandMap->update(unit);
    }
}

void
PageFtl::noteRoomChanged()
{
    // This can be inside a call by the client, which hears of it afterwards.
    if (!std::exchange(roomChanging, true)) {
        defer(RoomChanged);
    }
}

void
PageFtl::noteHostActivity()
{
    if (idle.enabled()) {
        collector.setHostIdle(false);
        if (idle.noteActivity(now())) {
            schedule(idle.nextCheck(), IdleCheck);
        }
    }
}

void
PageFtl::handle(uint8_t kind, uint32_t)
{
    if (kind == RoomChanged) {
        roomChanging = false;
        stalls.unblock();
        collector.serveNeedyDomains();
        client.writesChanged();
    } else if (idle.check(now())) {
        schedule(idle.nextCheck(), IdleCheck);
    }
    if (idle.hostIsIdle() && !worn) {
        collector.setHostIdle(true);
    }
    dispatch();
}

void
PageFtl::checkEndOfLife()
{
    // With nothing in flight that could make room, a blocked write is final.
    if (!worn && tables.allocator.isDamaged() &&
        (tables.allocator.goodGroups() < groupsNeeded ||
         (stalls.anyBlocked() && !busy() && !collector.held()))) {
        GEMFLASH_LOG(log, "out of spare blocks: the drive is now read-only");
        worn = true;
        noteRoomChanged();
    }
}

DriveHealth
PageFtl::health() const
{
    return worn ? BasicFtl::health()
                : healthWith(geometry, tables.allocator.goodGroups(),
                             groupsNeeded);
}

void
PageFtl::park()
{
    idle.disable();
    collector.setHostIdle(false);
}

bool
PageFtl::busy() const
{
    // A victim that pacing lets wait is no work in progress.
    return !quiet() || (collector.held() && collector.activeDomains() > 0);
}

void
PageFtl::hold(bool held)
{
    collector.hold(held);
    checkEndOfLife();
}

bool
PageFtl::quiet() const
{
    return ops.inFlight() == 0 && !roomChanging &&
           (!demandMap || demandMap->quiet());
}

std::string
PageFtl::describe() const
{
    return format(
        "the FTL has %zu flash operations out, %u domains collecting "
        "and %lu free groups, and %s",
        ops.inFlight(), collector.activeDomains(),
        tables.allocator.freeGroups(),
        stalls.anyBlocked() ? "no die can take a write" : "can take writes");
}

} // namespace gemflash
