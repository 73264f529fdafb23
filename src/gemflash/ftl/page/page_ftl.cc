// Set-up, idle time and the end of life. Reads, writes and demand mapping
// have their own files.

#include "gemflash/ftl/page/page_ftl.hh"

#include <utility>

#include "gemflash/ftl/page/steady_start.hh"

namespace gemflash
{
namespace
{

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
    } else if (manyDies && space.isFormula()) {
        flash.expect(layout.dieOf(layout.groupOf(space.slotOf(unit))));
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
    if (op.kind == Transaction::Kind::Read) {
        readEnded(op);
    } else {
        writeEnded(op);
    }
    dispatch();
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
