#include "gemflash/ftl/parts/collector.hh"

namespace gemflash
{

Collector::Collector(const Mover::Tools &shared, Mapping &maps,
                     VictimChooser &chooser, Pacer &pace, Separator &separator,
                     bool copyback, Observer &owner, Log *&debug)
    : tools(shared), geometry(shared.ops.geometry), mapping(maps),
      victims(chooser), pacer(pace), observer(owner), log(debug),
      takesRoomAhead(geometry.isStriped() || pacer.enabled()),
      sorts(separator.sortsMoves())
{
    const uint32_t rows =
        geometry.isStriped() ? RowsPerDie * geometry.stripeDies : 1;
    jobs.reserve(geometry.domains);
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        jobs.push_back({VictimScan(geometry, tools.groups, maps, copyback),
                        MoveSorter(geometry, separator, maps, tools.allocator),
                        Eraser(tools), SearchCost{geometry.groupsPerDomain}});
        Job &job = jobs.back();
        job.movers.reserve(rows);
        job.inOrder.set_capacity(rows);
        for (uint32_t number = 0; number < rows; ++number) {
            job.idle.push_back(
                &job.movers.emplace_back(tools, domain, number));
        }
    }
}

void
Collector::adoptVictims()
{
    for (uint32_t domain = 0; domain < jobs.size(); ++domain) {
        if (const uint32_t victim = pacer.victimOf(domain);
            victim != NoIndex) {
            jobs[domain].scan.begin(victim);
            jobs[domain].search.paidFor = victim;
            ++active;
        }
    }
}

void
Collector::serve(uint32_t domain)
{
    if (jobs[domain].scan.victim == NoIndex) {
        begin(domain);
    } else {
        advance(domain);
    }
}

void
Collector::serveAllDomains()
{
    for (uint32_t domain = 0; domain < jobs.size(); ++domain) {
        serve(domain);
    }
}

void
Collector::serveNeedyDomains()
{
    if (!victims.anyNeedy()) {
        return;
    }
    needy = victims.needyDomains();
    for (const uint32_t domain : needy) {
        begin(domain);
    }
}

void
Collector::setHostIdle(bool idle)
{
    hostIdle = idle;
    if (idle) {
        serveAllDomains();
    }
}

void
Collector::reclaim(uint32_t group)
{
    Job &job = jobs[geometry.domainOf(group)];
    if (job.reclaiming == NoIndex && victims.reclaim(group)) {
        job.reclaiming = group;
        advance(geometry.domainOf(group));
        serveNeedyDomains();
    }
}

void
Collector::hold(bool held)
{
    if (!std::exchange(holding, held) || held) {
        return;
    }
    for (uint32_t domain = 0; domain < jobs.size(); ++domain) {
        if (pacer.enabled()) {
            serve(domain);
        } else {
            advance(domain);
        }
    }
    serveNeedyDomains();
    setHostIdle(hostIdle);
}

void
Collector::begin(uint32_t domain)
{
    const uint32_t victim = holding ? NoIndex : victims.take(domain, hostIdle);
    if (victim == NoIndex) {
        return;
    }
    GEMFLASH_LOG(log, "%s %u collects group %u with %u valid units",
                 geometry.isStriped() ? "stripe" : "die", domain, victim,
                 tools.groups[victim].valid);
    ++active;
    jobs[domain].scan.begin(victim);
    advance(domain);
}

/** Takes the domain's victim, if it has one, as far as it can go now. */
void
Collector::advance(uint32_t domain)
{
    Job &job = jobs[domain];
    const uint32_t victim = job.scan.victim;
    if (holding || victim == NoIndex || job.eraser.busy()) {
        return;
    }
    if (!job.rowsUnderWay() && tools.groups.isEmpty(victim)) {
        if (job.eraser.start(victim, &job.search)) {
            released(job);
        }
        return;
    }
    while (!job.idle.empty() && victims.goesOn(domain, hostIdle) &&
           startRow(domain)) {
    }
}

/** False if there is no room, or nothing more to move. */
bool
Collector::startRow(uint32_t domain)
{
    Job &job = jobs[domain];
    Mover &mover = *job.idle.back();
    const bool alone = !job.rowsUnderWay();
    const Extent room = tools.allocator.peek(
        domain, sorts ? tools.allocator.pointForMoves(domain, tools.writePoint)
                      : tools.writePoint);
    if (room.slots == 0 && alone) {
        victims.giveBack(job.scan.victim);
        end(job);
    }
    if (room.slots == 0) {
        return false;
    }
    if (sorts) {
        mover.writePoint =
            job.scan.nextSortedRow(job.sorter, mover.moves, alone);
    }
    if (sorts ? mover.writePoint == NoIndex
              : !job.scan.nextRow(room, mover.moves, alone)) {
        return false;
    }
    job.idle.pop_back();
    if (takesRoomAhead) {
        pacer.noteMoving(domain, int64_t(mover.moves.size()));
        mover.takeRoomAhead();
        job.inOrder.push_back(&mover);
    }
    mover.start(job.scan.victim, &job.search);
    programInOrder(job);
    return true;
}

void
Collector::programInOrder(Job &job)
{
    for (; !job.inOrder.empty() && job.inOrder.front()->awaitsTurn();
         job.inOrder.pop_front()) {
        job.inOrder.front()->programRow();
    }
}

void
Collector::readEnded(const FlashOp &read)
{
    Job &job = jobs[geometry.domainOf(read)];
    Mover &mover = job.movers[read.worker];
    if (read.failed) {
        mover.forEachMove(read, [&](const Move &move) {
            if (mapping.holds(geometry.slotAt(read.group, move.from),
                              move.unit)) {
                observer.unitLost(move.unit);
            }
        });
    }
    mover.readEnded(read);
    programInOrder(job);
}

void
Collector::writeEnded(const FlashOp &write)
{
    const uint32_t domain = geometry.domainOf(write);
    Job &job = jobs[domain];
    if (write.kind == Transaction::Kind::Erase) {
        if (job.reclaiming == write.group) {
            job.reclaiming = NoIndex;
        }
        if (job.eraser.eraseEnded(write)) {
            released(job);
        }
        return;
    }
    if (!write.failed) {
        commit(job, write);
    }
    if (takesRoomAhead) {
        pacer.noteMoving(domain, -int64_t(write.members.size()));
    }
    if (Mover &mover = job.movers[write.worker]; mover.programEnded(write)) {
        job.scan.rowEnded(mover.moves);
        job.idle.push_back(&mover);
        advance(domain);
    }
}

void
Collector::commit(const Job &job, const FlashOp &program)
{
    // The entries have left the cache since the row was read. Asking for all
    // of them first lets the misses overlap.
    for (const FlashOp::Member &member : program.members) {
        mapping.unitMap().prefetch(member.unit);
    }
    Slot slot = program.first;
    for (const FlashOp::Member &member : program.members) {
        // The host may have written or trimmed the unit meanwhile.
        if (mapping.relocate(member.unit, job.scan.victim, member.token,
                             program.group, slot)) {
            observer.unitMoved(member.unit);
        }
        slot = slot + 1;
    }
}

void
Collector::released(Job &job)
{
    // A worn-out group is retired with no erase, whose end would clear this.
    if (job.reclaiming == job.scan.victim) {
        job.reclaiming = NoIndex;
    }
    victims.finished(job.scan.victim);
    end(job);
}

void
Collector::end(Job &job)
{
    job.scan.victim = NoIndex;
    job.sorter.clear();
    --active;
    observer.victimEnded();
}

void
Collector::visit(Archive &archive)
{
    uint64_t count = jobs.size();
    archive(count);
    for (Job &job : jobs) {
        archive(job.scan);
        // Version 1 also said whether the victim was paused, which all are.
        archive.version1Padding(sizeof(bool));
        if (archive.version() >= 2) {
            archive(job.search.paidFor, job.reclaiming, job.sorter);
        } else if (job.scan.victim != NoIndex) {
            pacer.beginVictim(job.scan.victim, /*forGain=*/false);
        }
    }
    archive(active, hostIdle);
}

void
Collector::adoptVersion1(const std::vector<uint32_t> &searched,
                         const std::vector<uint32_t> &reclaiming)
{
    for (size_t domain = 0; domain < jobs.size(); ++domain) {
        jobs[domain].search.paidFor = searched[domain];
        jobs[domain].reclaiming = reclaiming[domain];
    }
}

} // namespace gemflash
