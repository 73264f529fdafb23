#include "gemflash/ftl/page_ftl.hh"

#include <utility>

#include "gemflash/ftl/steady_start.hh"

namespace gemflash
{
namespace
{

using Owner = FlashOp::Owner;

/** A program's token has the client's in its low bits, and this flag. */
constexpr uint32_t LostFlag = uint32_t(1) << 31;

std::shared_ptr<VictimPolicy>
namedPolicy(const FtlSettings &settings)
{
    return Registry<VictimPolicy>::make("ftl.gc", settings.gc,
                                        settings.texts());
}

} // namespace

void
PageFtl::check(const FtlSettings &settings, const Layout &layout)
{
    namedPolicy(settings);
    Registry<AllocationPolicy>::make("ftl.allocation", settings.allocation,
                                     settings.texts());
    Stripe::checkOrder(settings.allocation_order);
    if (layout.entriesPerMapUnit && settings.map_cache < layout.unitBytes) {
        refuseSetting("ftl.map_cache",
                      "the cache must hold a translation page; use at least " +
                          sizeText(layout.unitBytes));
    }
    if (settings.copyback && layout.normal.wordLinePages > 1) {
        refuseSetting("ftl.copyback",
                      "a register holds one page, but a one-shot program "
                      "needs a word line; set this or nand.one_shot to false");
    }
}

PageFtl::PageFtl(const FtlSettings &given, const Layout &shape,
                 Backend &backend, FtlClient &above,
                 const StartOptions &options)
    : settings(given), layout(shape), client(above),
      space(given, shape, stats,
            options.victimPolicy ? options.victimPolicy : namedPolicy(given),
            options.seed),
      flash(shape, space, backend, options.verify),
      placement(given, shape, space, flash.loads()),
      collector(given, shape, space, flash, stats, *this, log),
      written(shape.hostUnits),
      worksWhenIdle(given.gc_idle_blocks > 0 || given.slc_blocks > 0)
{
    if (layout.entriesPerMapUnit) {
        mapCache.emplace(given, shape, stats);
    }
    stats.derive("valid_units", StatUnit::Count, "Units that are mapped",
                 [this] { return double(space.validUnits()); });
    stats.derive("free_groups", StatUnit::Count, "Erased groups",
                 [this] { return double(space.freeGroups()); });
    stats.derive("read_only", StatUnit::Count, "1 once spares have run out",
                 [this] { return double(worn); });
}

void
PageFtl::precondition(const StartOptions &options)
{
    if (options.precondition != "empty") {
        space.fill();
    }
    if (options.precondition == "steady") {
        reachSteadyState(layout, space, placement, settings.steady_passes,
                         options.seed, options.progress);
        stats.reset();
    }
    if (options.precondition != "empty") {
        flash.writeStartingState(options.precondition == "fill");
    }
    if (!layout.isHuge()) {
        space.makeDense();
    }
}

void
PageFtl::visit(Archive &archive)
{
    archive(space, flash, placement, lost, worn);
}

void
PageFtl::start(EventQueue &events)
{
    join(events);
    if (flash.verify) {
        flash.offerStartingTags();
    }
}

void
PageFtl::visitCheckpoint(Archive &archive)
{
    visit(archive);
    bool owing = mapWritesOwed.has_value();
    uint64_t owed = mapWritesOwed.value_or(0);
    archive(collector, written, writesBlocked, idleCheckAt, lastHostActivity,
            owing, owed);
    if (mapCache) {
        archive(*mapCache);
    }
    space.visitPolicy(archive);
    placement.visitPolicy(archive, settings.allocation);
    if (!archive.loading()) {
        return;
    }
    mapWritesOwed = owing ? std::optional<size_t>(owed) : std::nullopt;
    if (idleCheckAt != Never) {
        checkIdleAt(idleCheckAt);
    }
    if (flash.verify) {
        flash.offerStartingTags();
    }
}

void
PageFtl::prefetch(Unit unit, bool forWrite) const
{
    space.prefetch(unit);
    if (forWrite) {
        written.prefetch(unit);
    }
}

bool
PageFtl::read(Unit unit, uint64_t token)
{
    noteHostActivity();
    const Slot slot = space.slotOf(unit);
    if (slot == Unmapped) {
        return false;
    }
    if (mapCache && !lookUp(unit, false)) {
        waitingReads[mapCache->pageOf(unit).value].push_back({unit, token});
    } else {
        readSlot(unit, slot, token);
    }
    return true;
}

void
PageFtl::readSlot(Unit unit, Slot slot, uint64_t token)
{
    // A lost unit is read alone, so that it fails no neighbour.
    const bool isLost = lost.find(unit.value);
    if (gathered && !isLost && gathered->token == token &&
        gathered->unit + gathered->count == unit &&
        flash.extend(*gathered, slot)) {
        return;
    }
    sendGathered();
    gathered = &flash.read(slot, Owner::Host);
    gathered->unit = unit;
    gathered->token = token;
    gathered->lost = isLost;
    if (isLost) {
        sendGathered();
    }
}

void
PageFtl::sendGathered()
{
    if (gathered) {
        ++stats.hostPageReads;
        flash.send(*std::exchange(gathered, nullptr),
                   Transaction::Priority::Read);
    }
}

size_t
PageFtl::write(const UnitWrite *units, size_t count)
{
    noteHostActivity();
    if (worn || writesBlocked || (mapCache && !writeBackMap())) {
        return 0;
    }
    for (size_t i = 0; i < count; ++i) {
        written.prefetch(units[i].unit);
    }
    const size_t taken = program(units, count, Owner::Host);
    if (taken > 0) {
        mapWritesOwed.reset();
        stats.hostUnits += taken;
        space.countHostUnits(taken);
    }
    for (size_t i = 0; i < taken; ++i) {
        stats.updatedUnits += written.mark(units[i].unit);
    }
    return taken;
}

/** Publishing the unit will take two cache misses, one after the other. */
void
PageFtl::prefetchFor(Unit unit)
{
    space.prefetch(unit);
    space.prefetchGroupOf(
        std::exchange(recent[programmed++ % recent.size()], unit));
}

size_t
PageFtl::program(const UnitWrite *units, size_t count, Owner owner)
{
    const uint32_t die = placement.nextDie();
    if (die == NoIndex) {
        writesBlocked = true;
        collector.serveNeedyDies();
        checkEndOfLife();
        return 0;
    }
    const Stream stream = space.hostStream(die);
    count = std::min<size_t>(count, space.peek(die, stream).slots);
    const Extent extent = space.allocate(die, stream, count);
    const uint32_t wordLine = layout.shapeOf(extent.group).wordLine;
    stats.slcUnits += stream == Stream::Slc ? count : 0;
    for (uint32_t first = 0; first < extent.slots; first += wordLine) {
        FlashOp &op =
            flash.program(extent.group, extent.offset + first, owner);
        for (size_t i = first; i < first + wordLine && i < count; ++i) {
            const UnitWrite &one = units[i];
            flash.addMember(op, one.unit,
                            one.token | (one.lost ? LostFlag : 0), one.tags);
            prefetchFor(one.unit);
        }
        flash.send(op, Transaction::Priority::Ordered);
    }
    collector.serveNeedyDies();
    return count;
}

void
PageFtl::trim(Unit unit)
{
    noteHostActivity();
    if (space.publish(unit, Unmapped) != Unmapped) {
        ++stats.trimmedUnits;
        setLost(unit, false);
        unitMoved(unit);
        // Room may now be gained; look once the whole command is through.
        victimEnded();
    }
}

void
PageFtl::dispatch()
{
    sendGathered();
    flash.dispatch();
}

void
PageFtl::finished(Transaction &transaction)
{
    auto &op = static_cast<FlashOp &>(transaction);
    GEMFLASH_CHECK(op.violation == Violation::None);
    const bool isRead = op.kind == Transaction::Kind::Read;
    const uint32_t group = op.group;
    if (op.owner == Owner::Collection) {
        collector.finished(op);
    } else if (isRead) {
        readEnded(op);
    } else {
        programEnded(op);
    }
    if (op.reclaim && space.reclaim(group)) {
        collector.serveNeedyDies();
    }
    flash.retire(op);
    if (!isRead) {
        collector.serveNeedyDies();
        checkEndOfLife();
        client.writesChanged();
    } else {
        collector.readRetired(group);
        if (writesBlocked) {
            checkEndOfLife();
        }
    }
    dispatch();
}

void
PageFtl::readEnded(FlashOp &read)
{
    if (read.owner == Owner::Map) {
        mapPageArrived(read);
        return;
    }
    read.failed |= read.lost;
    client.unitsRead(read);
}

void
PageFtl::programEnded(const FlashOp &program)
{
    const bool forHost = program.owner == Owner::Host;
    if (program.failed) {
        GEMFLASH_LOG(log, "a program failed in group %u", program.group);
        space.programFailed(program.group, program.at.plane);
    }
    for (size_t i = 0; i < program.members.size(); ++i) {
        const Unit unit = program.members[i].unit;
        const uint32_t token = program.members[i].token & ~LostFlag;
        if (!program.failed && (!forHost || client.isCurrent(token))) {
            space.publish(unit, program.first + i);
            setLost(unit, program.members[i].token & LostFlag);
            unitMoved(unit);
        }
        if (forHost) {
            client.unitWritten(token, program);
        } else if (program.failed) {
            mapCache->writeAgain(unit);
        }
    }
    space.programmed(program.group);
}

void
PageFtl::setLost(Unit unit, bool isLost)
{
    if (isLost == bool(lost.find(unit.value))) {
        return;
    }
    if (isLost) {
        ++stats.lostUnits;
        lost.set(unit.value, 1);
    } else {
        lost.erase(unit.value);
    }
}

void
PageFtl::unitLost(Unit unit)
{
    setLost(unit, true);
}

void
PageFtl::unitMoved(Unit unit)
{
    if (mapCache && unit.value < layout.hostUnits) {
        lookUp(unit, true);
    }
}

void
PageFtl::victimEnded()
{
    // This can come from inside a call by the client, so it waits its turn.
    if (!std::exchange(endDeferred, true)) {
        defer(VictimEnded);
    }
}

/** With nothing in flight that could make room, a blocked write is final. */
void
PageFtl::checkEndOfLife()
{
    if (!worn && space.hasLostGroups() &&
        (space.outOfSpares() ||
         (writesBlocked && !busy() && !collector.held()))) {
        GEMFLASH_LOG(log, "out of spare blocks: the drive is now read-only");
        worn = true;
        victimEnded();
    }
}

void
PageFtl::handle(uint8_t kind, uint32_t)
{
    if (kind == IdleCheck) {
        idleCheckAt = Never;
        const Time due = lastHostActivity + settings.idle_delay;
        if (worksWhenIdle && due > now()) {
            checkIdleAt(due);
        }
    } else {
        endDeferred = writesBlocked = false;
        collector.serveNeedyDies();
        client.writesChanged();
    }
    if (worksWhenIdle && !worn && idleCheckAt == Never) {
        collector.setHostIdle(true);
    }
    dispatch();
}

void
PageFtl::noteHostActivity()
{
    if (worksWhenIdle) {
        lastHostActivity = now();
        collector.setHostIdle(false);
        if (idleCheckAt == Never) {
            checkIdleAt(now() + settings.idle_delay);
        }
    }
}

void
PageFtl::checkIdleAt(Time when)
{
    idleCheckAt = when;
    schedule(when, IdleCheck);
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
    return flash.inFlight() == 0 && !endDeferred;
}

void
PageFtl::park()
{
    worksWhenIdle = false;
    collector.setHostIdle(false);
}

bool
PageFtl::busy() const
{
    return flash.inFlight() > 0 || collector.activeDies() > 0 || endDeferred;
}

std::string
PageFtl::describe() const
{
    return format("the FTL has %zu flash operations out, %u dies collecting "
                  "and %lu free groups, and %s",
                  flash.inFlight(), collector.activeDies(), space.freeGroups(),
                  writesBlocked ? "no die can take a write"
                                : "can take writes");
}

} // namespace gemflash
