#include "gemflash/ftl/collector.hh"

#include <algorithm>
#include <utility>

namespace gemflash
{

using Kind = Transaction::Kind;

constexpr FlashOp::Owner Own = FlashOp::Owner::Collection;

Collector::Collector(const FtlSettings &settings, const Layout &shape,
                     Space &tables, Flash &chips, FtlStats &counters,
                     Observer &owner, Log *&debug)
    : layout(shape), space(tables), flash(chips), stats(counters),
      observer(owner), log(debug),
      priority(settings.gc_preemptible ? Transaction::Priority::Ordered
                                       : Transaction::Priority::Urgent),
      copyback(settings.copyback), jobs(shape.dies)
{}

void
Collector::serveNeedyDies()
{
    if (!space.anyNeedy()) {
        return;
    }
    // Starting a victim changes the list, so this walks a copy.
    needy = space.needyDies();
    for (const uint32_t die : needy) {
        begin(die);
    }
}

void
Collector::setHostIdle(bool idle)
{
    hostIdle = idle;
    for (uint32_t die = 0; idle && die < layout.dies; ++die) {
        begin(die);
    }
}

void
Collector::hold(bool held)
{
    if (!std::exchange(holding, held) || held) {
        return;
    }
    for (uint32_t die = 0; die < layout.dies; ++die) {
        if (std::exchange(jobs[die].paused, false)) {
            nextRow(die);
        }
    }
    serveNeedyDies();
    setHostIdle(hostIdle);
}

void
Collector::begin(uint32_t die)
{
    const uint32_t victim =
        holding ? NoIndex : space.takeVictim(die, hostIdle);
    if (victim == NoIndex) {
        return;
    }
    GEMFLASH_LOG(log, "die %u collects group %u with %u valid units", die,
                 victim, space[victim].valid);
    ++active;
    jobs[die].victim = victim;
    rewind(jobs[die]);
    nextRow(die);
}

void
Collector::rewind(Job &job) const
{
    job.cursor = 0;
    job.listed = false;
    job.planeRows.assign(layout.planes, 0);
}

void
Collector::nextRow(uint32_t die)
{
    Job &job = jobs[die];
    if (holding) {
        job.paused = true;
        return;
    }
    if (space.isEmpty(job.victim)) {
        job.awaitsReaders = true;
        ++awaiting;
        eraseIfUnread(die);
        return;
    }
    const Extent room = space.peek(die, Stream::Collection);
    if (room.slots == 0) {
        space.returnVictim(std::exchange(job.victim, NoIndex));
        --active;
        observer.victimEnded();
        return;
    }
    gather(job, room);
    if (job.moves.empty()) {
        // What is left had its copy spoilt by a failed program.
        rewind(job);
        gather(job, room);
    }
    GEMFLASH_CHECK(!job.moves.empty());
    readRow(die);
}

void
Collector::gather(Job &job, const Extent &room)
{
    if (!std::exchange(job.listed, true)) {
        space.listValid(job.victim, job.cursor, job.residents);
        job.nextResident = 0;
    }
    job.moves.clear();
    if (!copyback) {
        takeUnits(job, room.slots);
        return;
    }
    const bool mayCopyBack = !layout.isSlc(job.victim);
    while (job.moves.size() < room.slots) {
        const uint32_t at = room.offset + job.moves.size();
        if (mayCopyBack && at % layout.slotsPerPage == 0 &&
            takePage(job, layout.place(layout.normal, at).plane)) {
            continue;
        }
        if (!takeUnits(job, 1)) {
            return;
        }
        const uint32_t from = job.moves.back().from;
        if (std::any_of(
                job.moves.begin(), job.moves.end() - 1,
                [from](const Move &one) { return one.from == from; })) {
            job.moves.pop_back();
        }
    }
}

/** False if the victim has fewer. */
inline bool
Collector::takeUnits(Job &job, uint32_t count)
{
    const Slot first = layout.slotAt(job.victim, 0);
    const Resident *const all = job.residents.data();
    for (const size_t end = job.residents.size(); job.nextResident < end;) {
        const auto [unit, from] = all[job.nextResident++];
        space.prefetch(
            all[std::min<size_t>(job.nextResident + 1, end - 1)].unit);
        if (space.slotOf(unit) == first + from) {
            job.moves.emplace_back(unit, from, false);
            if (--count == 0) {
                job.cursor = from + 1;
                return true;
            }
        }
    }
    job.cursor = space[job.victim].used;
    return false;
}

/** Takes the plane's next page that is valid throughout. */
bool
Collector::takePage(Job &job, uint32_t plane)
{
    const size_t before = job.moves.size();
    for (uint32_t &row = job.planeRows[plane];; ++row) {
        const uint32_t first =
            row * layout.normal.row + plane * layout.slotsPerPage;
        if (first >= space[job.victim].used) {
            return false;
        }
        for (uint32_t from = first;
             first >= job.cursor && from < first + layout.slotsPerPage;
             ++from) {
            const Unit unit = space.unitAt(job.victim, from);
            if (space.holds(layout.slotAt(job.victim, from), unit)) {
                job.moves.emplace_back(unit, from, true);
            }
        }
        if (job.moves.size() == before + layout.slotsPerPage) {
            ++row;
            return true;
        }
        job.moves.erase(job.moves.begin() + before, job.moves.end());
    }
}

void
Collector::readRow(uint32_t die)
{
    Job &job = jobs[die];
    const Move *const moves = job.moves.data();
    const uint32_t count = job.moves.size();
    const Flash::Site site = flash.siteOf(job.victim);
    if (flash.verify) {
        job.tags.resize(size_t(count) * layout.unitSectors);
    }
    for (uint32_t i = 0; i < count;) {
        if (moves[i].copyback) {
            ++i;
            continue;
        }
        // One read spans a page's valid units, and any stale ones between.
        const uint32_t from = moves[i].from;
        FlashOp &read = flash.read(site, from, Own);
        read.token = i;
        for (++i;
             layout.slotsPerPage > 1 && i < count && !moves[i].copyback &&
             moves[i].from / layout.slotsPerPage == from / layout.slotsPerPage;
             ++i) {
            while (from + read.count <= moves[i].from) {
                flash.extend(read, read.first + read.count);
            }
        }
        read.token |= uint64_t(i) << 32;
        ++job.outstanding;
        flash.send(read, priority);
    }
    if (job.outstanding == 0) {
        programRow(die);
    }
}

void
Collector::programRow(uint32_t die)
{
    Job &job = jobs[die];
    const Move *const moves = job.moves.data();
    const uint32_t count = job.moves.size();
    const Extent extent = space.allocate(die, Stream::Collection, count);
    const Flash::Site site = flash.siteOf(extent.group);
    stats.movedUnits += count;
    const uint32_t wordLine = layout.normal.wordLine;
    for (uint32_t first = 0; first < extent.slots; first += wordLine) {
        FlashOp &program = flash.program(site, extent.offset + first, Own);
        for (uint32_t i = first; i < first + wordLine && i < count; ++i) {
            flash.addMember(
                site, program, i - first, moves[i].unit, moves[i].from,
                flash.verify ? &job.tags[size_t(i) * layout.unitSectors]
                             : nullptr);
        }
        if (moves[first].copyback) {
            flash.copyBack(program,
                           layout.slotAt(job.victim, moves[first].from));
        }
        ++job.outstanding;
        flash.send(program, priority);
    }
}

void
Collector::commit(const Job &job, const FlashOp &program)
{
    if (program.failed) {
        space.programFailed(program.group, program.at.plane);
    } else {
        Slot slot = program.first;
        for (const auto [unit, from] : program.members) {
            // The host may have written or trimmed the unit meanwhile.
            if (space.relocate(unit, job.victim, from, program.group, slot)) {
                observer.unitMoved(unit);
            }
            slot = slot + 1;
        }
    }
    space.programmed(program.group);
}

void
Collector::takeData(Job &job, const FlashOp &read)
{
    for (size_t i = uint32_t(read.token); i < read.token >> 32; ++i) {
        const Move &move = job.moves[i];
        const Slot slot = layout.slotAt(job.victim, move.from);
        if (read.failed && space.holds(slot, move.unit)) {
            observer.unitLost(move.unit);
        }
        if (flash.verify) {
            std::copy_n(&read.tags[(slot - read.first) * layout.unitSectors],
                        layout.unitSectors, &job.tags[i * layout.unitSectors]);
        }
    }
}

void
Collector::readEnded(const FlashOp &read)
{
    const uint32_t die = layout.dieOf(read);
    Job &job = jobs[die];
    if (read.failed || flash.verify) {
        takeData(job, read);
    }
    if (--job.outstanding == 0) {
        programRow(die);
    }
}

void
Collector::writeEnded(const FlashOp &write)
{
    const uint32_t die = layout.dieOf(write);
    Job &job = jobs[die];
    if (write.kind == Kind::Erase) {
        space[job.victim].badPlanes |= uint64_t(write.failed)
                                       << write.at.plane;
        if (--job.outstanding == 0) {
            end(die);
        }
        return;
    }
    commit(job, write);
    if (--job.outstanding == 0) {
        nextRow(die);
    }
}

void
Collector::eraseIfUnread(uint32_t die)
{
    Job &job = jobs[die];
    if (job.awaitsReaders && !flash.beingRead(job.victim)) {
        job.awaitsReaders = false;
        --awaiting;
        erase(die);
    }
}

void
Collector::erase(uint32_t die)
{
    Job &job = jobs[die];
    uint64_t &badPlanes = space[job.victim].badPlanes;
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
        FlashOp *op =
            badPlanes >> plane & 1 ? nullptr : flash.erase(job.victim, plane);
        if (op) {
            ++job.outstanding;
            flash.send(*op, priority);
        } else {
            badPlanes |= uint64_t(1) << plane;
        }
    }
    if (job.outstanding == 0) {
        end(die);
    }
}

void
Collector::end(uint32_t die)
{
    const uint32_t victim = std::exchange(jobs[die].victim, NoIndex);
    GEMFLASH_CHECK(!flash.beingRead(victim));
    const uint64_t badPlanes = space[victim].badPlanes;
    stats.grownBadBlocks += __builtin_popcountll(badPlanes);
    space.release(victim, badPlanes && !flash.repair(victim, badPlanes));
    --active;
    observer.victimEnded();
}

} // namespace gemflash
