#include "gemflash/controller/zones/zone_server.hh"

namespace gemflash
{

ZoneServer::ZoneServer(const ControllerSettings &given, const Geometry &shape,
                       const ZoneLayout &zoning, Ftl &below, bool verifying,
                       BufferStats &bufferStats, Observer &owner)
    : table(zoning), buffer(given, shape, zoning, *below.zoneStore(),
                            verifying, bufferStats, *this),
      settings(given), geometry(shape), layout(zoning),
      store(*below.zoneStore()), observer(owner)
{
    store.reportTo(*this);
    deriveStats();
}

void
ZoneServer::deriveStats()
{
    stats.derive("closed_for_room", StatUnit::Count,
                 "Zones that the drive closed, to keep to zns.max_open",
                 [this] { return double(table.closedForRoom); });
    stats.derive(
        "unsent_bytes", StatUnit::Byte,
        "Written, less what was sent to flash: tails, and what resets "
        "dropped",
        [this] { return double(buffer.unsentSectors) * SectorBytes; });
    for (auto at = size_t(Outcome::ZoneBoundary); at < OutcomeNames.size();
         ++at) {
        refusals.emplace_back(
            &stats, (std::string("errors.") + OutcomeNames[at]).c_str(),
            "Commands that ended so");
    }
}

void
ZoneServer::takeUp()
{
    buffer.takeUp([this](uint32_t id) { return table[id].written; },
                  [this](uint32_t id) { return table[id].hasFailed(); });
}

void
ZoneServer::start(EventQueue &events)
{
    join(events);
    takeUp();
}

void
ZoneServer::visitCheckpoint(Archive &archive)
{
    archive(table);
    if (archive.loading()) {
        takeUp();
    }
    buffer.visitCheckpoint(archive);
}

void
ZoneServer::resetStats()
{
    stats.reset();
    table.closedForRoom = 0;
    buffer.resetStats();
}

bool
ZoneServer::serve(Request &request)
{
    const BlockCommand &command = request.command;
    const Op op = command.asked();
    if (op == Op::Flush) {
        buffer.drainAll(request);
        return true;
    }
    const bool reachesZones = layout.covers(
        command.first + (std::max<uint64_t>(command.sectors, 1) - 1));
    if (op < Op::Flush && (!reachesZones || command.sectors == 0)) {
        return false;
    }
    if (op == Op::Read) {
        request.outcome = checkRead(command);
        if (request.outcome == Outcome::Success) {
            return false;
        }
        end(request);
        return true;
    }
    const uint32_t id = layout.zoneOf(command.first);
    const Outcome outcome =
        op == Op::Trim || !reachesZones ||
                (layout.covers(command.first) && id >= layout.count)
            ? Outcome::Unsuitable
        : !layout.covers(command.first) ? Outcome::ZoneBoundary
        : command.op == Op::Write       ? write(request, id)
                                        : manage(request, id);
    if (outcome != Outcome::Success) {
        request.outcome = outcome;
        end(request);
    }
    return true;
}

Outcome
ZoneServer::checkRead(const BlockCommand &command) const
{
    const uint32_t last = layout.zoneOf(command.first + (command.sectors - 1));
    for (uint32_t id = layout.zoneOf(std::max(command.first, layout.first));
         id <= last; ++id) {
        if (table[id].state == ZoneState::Offline) {
            return Outcome::ZoneOffline;
        }
    }
    return Outcome::Success;
}

Outcome
ZoneServer::write(Request &request, uint32_t id)
{
    BlockCommand &command = request.command;
    const uint64_t offset =
        command.appends ? table[id].written : layout.offsetOf(command.first);
    const Outcome outcome = table.write(id, offset, command.sectors);
    if (outcome != Outcome::Success) {
        return outcome;
    }
    if (command.appends) {
        ++stats.appends;
        command.first = layout.startOf(id) + offset;
        for (size_t i = 0; i < request.tags.size(); ++i) {
            request.tags[i] =
                makeTag(command.first + i, writeOf(request.tags[i]));
        }
    }
    buffer.write(request);
    return outcome;
}

Outcome
ZoneServer::manage(Request &request, uint32_t id)
{
    const BlockCommand &command = request.command;
    const uint64_t written = table[id].written;
    const Outcome outcome =
        layout.offsetOf(command.first) + command.sectors > layout.size
            ? Outcome::ZoneBoundary
            : table.manage(id, command.op);
    if (outcome != Outcome::Success) {
        return outcome;
    }
    stats.opens += command.op == Op::Open;
    stats.closes += command.op == Op::Close;
    if (command.op == Op::Reset) {
        ++stats.resets;
        resetting[id] = {&request, written};
        buffer.drain(request, id);
    } else if (command.op == Op::Finish) {
        ++stats.finishes;
        buffer.finish(request, id);
    } else {
        end(request);
    }
    return outcome;
}

void
ZoneServer::waitEnded(Request &request)
{
    request.clock.charge(Stage::Buffer, now());
    if (request.command.op == Op::Flush) {
        observer.zonesFlushed(request);
    } else if (request.command.op == Op::Reset) {
        emptyZone(request);
    } else {
        end(request);
    }
}

/** The zone's programs have ended, so its blocks can go. */
void
ZoneServer::emptyZone(Request &reset)
{
    const uint32_t id = layout.zoneOf(reset.command.first);
    const uint64_t programmed =
        uint64_t(store.stored(id)) * geometry.unitSectors;
    const Time length = settings.reset_latency +
                        Time(Wide(settings.reset_time) * resetting[id].second /
                             layout.capacity) +
                        (programmed > 0 && programmed < layout.capacity
                             ? settings.reset_unfinished
                             : 0);
    buffer.clear(id);
    observer.unitsDropped(
        {layout.startOf(id).value / geometry.unitSectors},
        {layout.startOf(id + 1).value / geometry.unitSectors});
    const bool erases = !table[id].hasFailed();
    reset.pending = 1 + (erases && settings.reset_waits);
    schedule(resetter.book(now(), length), 0, id);
    if (erases) {
        store.release(id);
    }
}

void
ZoneServer::handle(uint8_t, uint32_t zone)
{
    stepEnded(*resetting.at(zone).first, Stage::Firmware);
}

void
ZoneServer::zoneErased(uint32_t zone)
{
    buffer.pump();
    if (settings.reset_waits) {
        stepEnded(*resetting.at(zone).first, Stage::Array);
    }
}

void
ZoneServer::stepEnded(Request &reset, Stage stage)
{
    reset.clock.charge(stage, now());
    if (--reset.pending == 0) {
        const uint32_t id = layout.zoneOf(reset.command.first);
        resetting.erase(id);
        if (table[id].hasFailed()) {
            reset.outcome = Outcome::ZoneOffline;
        }
        end(reset);
    }
}

void
ZoneServer::zoneFailed(uint32_t zone)
{
    table.fail(zone);
    buffer.failed(zone);
}

void
ZoneServer::end(Request &request)
{
    if (request.outcome >= Outcome::ZoneBoundary) {
        ++refusals[size_t(request.outcome) - size_t(Outcome::ZoneBoundary)];
    }
    observer.requestDone(request);
}

} // namespace gemflash
