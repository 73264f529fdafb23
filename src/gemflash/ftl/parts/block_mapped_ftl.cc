#include "gemflash/ftl/parts/block_mapped_ftl.hh"

#include "gemflash/ftl/parts/capacity.hh"

namespace gemflash
{

FtlPlan
BlockMappedFtl::planFor(const FtlSetup &setup, uint32_t spare)
{
    const Geometry &geometry = setup.geometry;
    const uint32_t slots = geometry.normal.slots;
    FtlPlan plan;
    plan.reserve = reserveOf(setup);
    plan.workingSlots = uint64_t(geometry.normalGroups()) * slots;
    plan.units = plan.hostUnits = hostUnitsFor(setup, [&](uint64_t units) {
        return divideUp(units, slots) +
                   geometry.domains * (uint64_t(plan.reserve) + spare) <=
               geometry.normalGroups();
    });
    plan.map.unitsPerEntry = slots;
    plan.map.bytes = divideUp(plan.units, slots) * plan.map.entryBytes;
    plan.unusedSettings = {"ftl.allocation",
                           "ftl.allocation_order",
                           "ftl.gc",
                           "ftl.gc_preemptible",
                           "ftl.gc_idle_blocks",
                           "ftl.idle_delay",
                           "ftl.copyback",
                           "ftl.wear_spread",
                           "ftl.slc_blocks",
                           "ftl.steady_passes",
                           "reclaim.retries",
                           "reclaim.reads",
                           "ftl.stripe_dies",
                           "ftl.parity",
                           "ftl.pacing",
                           "ftl.credit.period",
                           "ftl.gc_threshold",
                           "ftl.separation",
                           "ftl.map_cache",
                           "ftl.map_caching",
                           "ftl.host_memory",
                           "ftl.waf",
                           "ftl.waf_model"};
    if (setup.settings.wear_leveling == "static") {
        plan.unusedSettings.emplace_back("ftl.wear_leveling");
    }
    return plan;
}

BlockMappedFtl::BlockMappedFtl(const FtlContext &context, uint32_t writePoints)
    : BasicFtl(context),
      dataGroups(divideUp(plan.hostUnits, geometry.normal.slots), NoIndex),
      owners(geometry.groups()), data(plan.hostUnits), groups(geometry),
      allocator(settings, geometry, groups, stats,
                std::vector<WritePoint>(writePoints)),
      tools{ops, groups, allocator, stats, 0, Transaction::Priority::Ordered}
{
    if (context.options.victimPolicy) {
        refuseSetting("ftl.mapping", settings.mapping +
                                         " chooses no victims; drop the "
                                         "victim policy, or use page");
    }
    for (uint32_t id = 0; id < geometry.domains; ++id) {
        domains.push_back({Mover(tools, id), Eraser(tools)});
    }
    deriveSpaceStats([this] { return data.count(); }, allocator);
}

void
BlockMappedFtl::precondition(const StartOptions &options)
{
    if (options.precondition == "empty") {
        return;
    }
    std::vector<uint64_t> slots(geometry.domains);
    for (uint32_t block = 0; block < dataGroups.size(); ++block) {
        const uint32_t id = domainOf(block);
        dataGroups[block] =
            geometry.firstNormalGroup(id) + block / geometry.domains;
        owners[dataGroups[block]] = block;
        slots[id] += geometry.normal.slots;
    }
    data.startFilled();
    allocator.startFilled(slots, 0);
    for (uint32_t id = 0; id < geometry.domains; ++id) {
        startingState(groups).markFilled(id,
                                         slots[id] / geometry.normal.slots);
    }
}

void
BlockMappedFtl::visit(Archive &archive)
{
    archive(dataGroups, owners, data, groups, allocator, ops.blocks, hostReads,
            worn);
}

bool
BlockMappedFtl::read(Unit unit, uint64_t token, Issuer issuer)
{
    if (data.has(unit)) {
        hostReads.read(unit, slotOf(unit), token, issuer);
    }
    return data.has(unit);
}

size_t
BlockMappedFtl::write(const UnitWrite *units, size_t count)
{
    const uint32_t id = domainOf(blockOf(units[0].unit));
    size_t taken = 0;
    for (;
         !worn && taken < count && domainOf(blockOf(units[taken].unit)) == id;
         ++taken) {
        domains[id].waiting.push_back(units[taken]);
    }
    countHostWrites(units, taken);
    advance(id);
    return taken;
}

void
BlockMappedFtl::trim(Unit unit)
{
    stats.trimmedUnits += data.has(unit);
    data.set(unit, false);
    hostReads.setLost(unit, false);
}

void
BlockMappedFtl::finished(Transaction &transaction)
{
    FlashOp &op = returned(transaction);
    const uint32_t id = geometry.domainOf(op);
    Domain &domain = domains[id];
    if (op.kind == Transaction::Kind::Erase) {
        domain.eraser.eraseEnded(op);
    } else if (op.kind != Transaction::Kind::Read) {
        if (domain.mover.programEnded(op)) {
            endRow(id, op);
        }
    } else if (op.owner == FlashOp::Owner::Host) {
        client.unitsRead(op);
    } else {
        domain.mover.forEachMove(op, [&](const Move &move) {
            if (op.failed && data.has(move.unit)) {
                hostReads.setLost(move.unit, true);
            }
        });
        domain.mover.readEnded(op);
    }
    ops.retire(op);
    domain.eraser.readRetired();
    advance(id);
    if (worn) {
        failWaitingWrites();
    }
    client.writesChanged();
    dispatch();
}

DriveHealth
BlockMappedFtl::health() const
{
    return worn ? BasicFtl::health()
                : healthWith(geometry, allocator.goodGroups(),
                             dataGroups.size() + geometry.domains);
}

void
BlockMappedFtl::addCopy(Mover &mover, Unit unit)
{
    if (!data.has(unit)) {
        mover.moves.emplace_back(unit, 0, Move::Source::Nothing);
        return;
    }
    const Slot slot = slotOf(unit);
    const uint32_t group = geometry.groupOf(slot);
    mover.moves
        .emplace_back(unit, slot - geometry.slotAt(group, 0),
                      Move::Source::Read)
        .group = group;
    ++stats.victimUnits;
}

void
BlockMappedFtl::completeWrites(Domain &domain, const FlashOp &program)
{
    for (; domain.inRow > 0; --domain.inRow, domain.waiting.pop_front()) {
        const UnitWrite &write = domain.waiting.front();
        if (client.isCurrent(write.token)) {
            data.set(write.unit, true);
            hostReads.setLost(write.unit, write.lost);
        }
        client.unitWritten(write.token, program);
    }
}

void
BlockMappedFtl::advance(uint32_t id)
{
    Domain &domain = domains[id];
    do {
        while (!domain.eraser.busy() && !domain.toErase.empty()) {
            groups.makeVictim(domain.toErase.back());
            domain.eraser.start(domain.toErase.back());
            domain.toErase.pop_back();
        }
    } while (!worn && !domain.eraser.busy() && !domain.mover.busy() &&
             step(id));
}

void
BlockMappedFtl::failWaitingWrites()
{
    FlashOp refusal;
    refusal.failed = true;
    for (Domain &domain : domains) {
        for (; !domain.mover.busy() && !domain.waiting.empty();
             domain.waiting.pop_front()) {
            client.unitWritten(domain.waiting.front().token, refusal);
        }
    }
}

void
BlockMappedFtl::offerStartingTags() const
{
    startingState(groups).offerTags([this](uint32_t group, uint32_t at) {
        return unitAt(owners[group], offsetAt(group, at));
    });
}

} // namespace gemflash
