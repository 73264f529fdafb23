#include "gemflash/ftl/parts/collector.hh"

namespace gemflash
{

Collector::Collector(const Mover::Tools &shared, Mapping &maps,
                     VictimChooser &chooser, bool copyback, Observer &owner,
                     Log *&debug)
    : tools(shared), geometry(shared.ops.geometry), mapping(maps),
      victims(chooser), observer(owner), log(debug)
{
    jobs.reserve(geometry.domains);
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        jobs.push_back({VictimScan(geometry, tools.groups, maps, copyback),
                        Mover(tools, domain), Eraser(tools),
                        SearchCost{geometry.groupsPerDomain}});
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
    for (uint32_t domain = 0; idle && domain < jobs.size(); ++domain) {
        begin(domain);
    }
}

void
Collector::reclaim(uint32_t group)
{
    Job &job = jobs[geometry.domainOf(group)];
    if (job.reclaiming == NoIndex && victims.reclaim(group)) {
        job.reclaiming = group;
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
        if (std::exchange(jobs[domain].paused, false)) {
            nextRow(domain);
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
    GEMFLASH_LOG(log, "die %u collects group %u with %u valid units",
                 geometry.dieOfDomain(domain), victim,
                 tools.groups[victim].valid);
    ++active;
    jobs[domain].scan.begin(victim);
    nextRow(domain);
}

void
Collector::nextRow(uint32_t domain)
{
    Job &job = jobs[domain];
    const uint32_t victim = job.scan.victim;
    if (holding) {
        job.paused = true;
        return;
    }
    if (tools.groups.isEmpty(victim)) {
        if (job.eraser.start(victim, &job.search)) {
            released(job);
        }
        return;
    }
    const Extent room = tools.allocator.peek(domain, tools.writePoint);
    if (room.slots == 0) {
        victims.giveBack(victim);
        end(job);
        return;
    }
    job.scan.nextRow(room, job.mover.moves);
    job.mover.start(victim, &job.search);
}

void
Collector::readEnded(const FlashOp &read)
{
    Job &job = jobs[geometry.domainOf(read)];
    if (read.failed) {
        job.mover.forEachMove(read, [&](const Move &move) {
            if (mapping.holds(geometry.slotAt(read.group, move.from),
                              move.unit)) {
                observer.unitLost(move.unit);
            }
        });
    }
    job.mover.readEnded(read);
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
    if (job.mover.programEnded(write)) {
        nextRow(domain);
    }
}

void
Collector::commit(const Job &job, const FlashOp &program)
{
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
    victims.finished(job.scan.victim);
    end(job);
}

void
Collector::end(Job &job)
{
    job.scan.victim = NoIndex;
    --active;
    observer.victimEnded();
}

void
Collector::visit(Archive &archive)
{
    uint64_t count = jobs.size();
    archive(count);
    for (Job &job : jobs) {
        archive(job.scan, job.paused);
        if (archive.version() >= 2) {
            archive(job.search.paidFor, job.reclaiming);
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
