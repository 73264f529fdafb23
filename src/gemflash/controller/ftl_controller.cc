#include "gemflash/controller/ftl_controller.hh"

namespace gemflash
{

// The order in which the parts join the event queue breaks ties between their
// events, so a change to it changes results.
FtlController::FtlController(const Design &design,
                             const ControllerWiring &wiring)
    : geometry(design.geometry), plan(design.ftlPlan),
      hardware{FirmwareCosts(design.settings),
               Fabric(design.settings, design.ftlPlan.map, geometry.channels,
                      wiring.memory, wiring.events),
               Ecc(design.settings, geometry, wiring.options.seed),
               ReadStaging(design.settings, design.ftlPlan.map.bytes),
               SerialSteps(design.settings)},
      client(&wiring.client), verify(wiring.options.verify),
      buffer(design.settings, geometry, plan.streams(), stats, *this),
      cache(design.settings, geometry, stats),
      reads(design.settings, geometry, design.ftlPlan.hostUnits, buffer, cache,
            stats)
{
    const ControllerSettings &settings = design.settings;
    wiring.flash.start(wiring.events, geometry, wiring.options.seed, verify);
    if (HostStages::needed(settings, hardware)) {
        client = &hostStages.emplace(geometry, hardware, requests,
                                     static_cast<Server &>(*this),
                                     wiring.client, wiring.events);
    }
    Backend *backend = &wiring.flash;
    if (FlashStages::needed(settings, hardware)) {
        backend = &flashStages.emplace(settings, geometry, hardware,
                                       wiring.flash, wiring.events);
    }
    if (settings.read_by_sector) {
        backend = &sectorReads.emplace(geometry, requests, *backend);
    }
    ftl = design.ftlType.make({design.ftlSettings, geometry, design.ftlPlan,
                               *backend, *this, wiring.lookahead,
                               wiring.options, &wiring.hostMemory});
    backend->reportTo(*ftl);
    if (plan.zones.count > 0) {
        zoned.emplace(settings, geometry, plan.zones, *ftl, verify, stats,
                      static_cast<ZoneServer::Observer &>(*this));
        reads.alsoLookIn(zoned->buffer);
    }
    stats.deriveBacklog([this] {
        return double(std::max(buffer.heldAtLastWrite, heldAtReset) -
                      heldAtReset + (zoned ? zoned->buffer.growth() : 0));
    });
}

void
FtlController::precondition(const StartOptions &options)
{
    ftl->precondition(options);
    if (zoned && options.precondition != "empty") {
        zoned->table.startFull();
    }
}

void
FtlController::visitImage(Archive &archive)
{
    ftl->visit(archive);
    if (zoned) {
        archive(zoned->table);
    }
}

void
FtlController::start(EventQueue &events)
{
    ftl->start(events);
    buffer.start(events, *ftl, verify);
    reads.start(*ftl, *client, verify);
    if (ftl->pacesWrites()) {
        gate.emplace(geometry, plan, buffer, *ftl, events);
    }
    if (zoned) {
        zoned->start(events);
    }
}

void
FtlController::submit(Request &request)
{
    if (hostStages) {
        hostStages->submit(request);
    } else {
        serve(request);
    }
}

void
FtlController::serve(Request &request)
{
    const Op op = request.command.op;
    if (zoned && zoned->serve(request)) {
        // It has gone to the zones.
    } else if (op == Op::Flush) {
        buffer.flush(request);
    } else if (request.command.sectors == 0) {
        client->done(request);
    } else if (op == Op::Read) {
        reads.read(request);
    } else if (op == Op::Trim) {
        trim(request);
    } else if (gate) {
        gate->write(request);
    } else {
        buffer.write(request);
    }
    ftl->dispatch();
}

void
FtlController::trim(Request &request)
{
    const BlockCommand &command = request.command;
    const Unit first{divideUp(command.first.value, geometry.unitSectors)};
    const Unit end{(command.first.value + command.sectors) /
                   geometry.unitSectors};
    if (ftl->readOnly()) {
        request.outcome = Outcome::ReadOnly;
    } else if (first < end) {
        buffer.trim(first, end);
        cache.invalidate(first, end);
        ftl->trimRange(first, end);
    }

    client->done(request);
}

void
FtlController::unitsRead(const FlashOp &read)
{
    const auto id = uint32_t(read.token);
    switch (readerOf(read)) {
        case Reader::Request:
            reads.arrived(requests[id], read);
            break;
        case Reader::Buffer:
            buffer.filled(id, read);
            break;
        case Reader::Cache:
        case Reader::Ahead:
            reads.cacheLoaded(read);
    }
}

void
FtlController::unitChanged(Unit unit)
{
    if (!cache.empty()) {
        cache.invalidate(unit);
    }
}

void
FtlController::unitStored(Unit unit, const std::vector<Tag> &tags)
{
    // A line that is still loading the unit's old data keeps its place.
    if (ReadCache::Line *line =
            cache.find(unit) ? nullptr : cache.claim(unit)) {
        line->tags = tags;
        cache.loaded(*line, true);
    }
}

uint32_t
FtlController::dieOf(Sector sector) const
{
    const Slot slot = ftl->slotOf({sector.value / geometry.unitSectors});
    return slot == Unmapped ? NoIndex : geometry.dieOf(slot);
}

uint64_t
FtlController::unitsLeftFor(uint16_t placement) const
{
    const uint64_t slots = ftl->slotsLeftFor(placement);
    const uint64_t waiting = buffer.unsentFor(placement);
    const uint64_t whole = plan.placement.unitBytes / geometry.unitBytes;
    // What does not fit will begin the next reclaim unit.
    return waiting < slots ? slots - waiting
                           : whole - (waiting - slots) % whole;
}

void
FtlController::refuseWrongRead(const Request &request, uint32_t offset)
{
    if (plan.title.empty()) {
        return;
    }
    const Sector sector = request.command.first + offset;
    const Tag tag = request.tags[offset];
    throw RunError(format(
        "verify: %s gave wrong data: sector %lu, of unit %lu, read as %s",
        plan.title.c_str(), sector.value, sector.value / geometry.unitSectors,
        tag == EmptyTag                        ? "empty"
        : tag == makeTag(sector, writeOf(tag)) ? "data that had been replaced"
                                               : "another sector's data"));
}

void
FtlController::windDown()
{
    if (!woundDown() && heldAtReset > 0 && !zoned) {
        const uint64_t taken = ftl->worker().stats.programmedBytes.value() +
                               buffer.unsent() * geometry.unitBytes;
        bytesDue = taken - std::min(taken, unsentAtReset * geometry.unitBytes);
    }

    hardware.endServing();
    ftl->park();
    buffer.flushAll();
    ftl->dispatch();
}

void
FtlController::holdOnceStored()
{
    holdsOnceStored = true;
    if (buffer.empty()) {
        ftl->hold(true);
    }
}

std::string
FtlController::describe() const
{
    return buffer.describe() + "; " + ftl->describe();
}

void
FtlController::hold(bool held)
{
    holdsOnceStored = false;
    ftl->hold(held);
    buffer.hold(held);
    ftl->dispatch();
}

void
FtlController::visitCheckpoint(Archive &archive)
{
    ftl->visitCheckpoint(archive);
    archive(buffer, cache, reads, hardware.fabric, hardware.ecc);
    requests.visitOrder(archive);
    if (zoned) {
        zoned->visitCheckpoint(archive);
    }
    if (archive.version() >= 2) {
        archive.section(gate ? "paced" : "", [this](Archive &part) {
            if (gate) {
                part(*gate);
            }
        });
    }
    archive.section(flashStages ? "flash stages" : "", [this](Archive &part) {
        if (!flashStages) {
            return;
        }
        if (part.version() == 1) {
            std::vector<uint32_t> searched;
            std::vector<uint32_t> reclaiming;
            part(searched, reclaiming);
            ftl->adoptVersion1(searched, reclaiming);
        }
        part(*flashStages);
    });
}

void
FtlController::readStats(Readings &into) const
{
    stats.read(into, "buffer.");
    ftl->worker().stats.read(into, "ftl.");
    if (zoned) {
        zoned->readStats(into);
    }
    hardware.readStats(into);
    hardware.readServingTimes(into);
}

void
FtlController::resetStats()
{
    bytesDue.reset();
    heldAtReset = buffer.held();
    unsentAtReset = buffer.unsent();
    buffer.heldAtLastWrite = 0;
    stats.reset();
    ftl->worker().stats.reset();
    if (zoned) {
        zoned->resetStats();
    }
    hardware.resetStats();
}

} // namespace gemflash
