#include "gemflash/controller/hardware/host_stages.hh"

namespace gemflash
{

using Route = Fabric::Route;

HostStages::HostStages(const Geometry &shape, Hardware &parts,
                       Pool<Request> &pool, Server &below,
                       ControllerClient &above, EventQueue &events)
    : geometry(shape), hardware(parts), requests(pool), server(below),
      client(above)
{
    join(events);
}

/** A range that moves no data costs the cores the same at any length. */
uint64_t
HostStages::unitsOf(const BlockCommand &command) const
{
    if (command.sectors == 0 || command.op >= Op::Trim) {
        return 0;
    }
    return unitsTouched(command, geometry.unitSectors);
}

uint32_t
HostStages::makeErrand(Request &request, uint32_t sectors)
{
    Errand &errand = errands.take();
    errand.request = &request;
    errand.sectors = sectors;
    return errand.id;
}

void
HostStages::submit(Request &request)
{
    if (request.id >= progress.size()) {
        progress.resize(size_t(request.id) + 1);
    }
    progress[request.id] = {};
    const BlockCommand &command = request.command;
    const Time accepted = hardware.firmware.accept(now(), unitsOf(command));
    continueAt(request, Accepted,
               hardware.steps.passCommand(accepted, command) +
                   hardware.firmware.latency(command));
}

void
HostStages::continueAt(Request &request, Event event, Time when)
{
    request.clock.charge(Stage::Firmware, when);
    if (when == now()) {
        handle(event, request.id);
    } else {
        schedule(when, event, request.id);
    }
}

void
HostStages::handle(uint8_t kind, uint32_t id)
{
    if (kind == Completed) {
        client.done(requests[id]);
    } else if (kind == RoomMade) {
        stageReads();
    } else if (hardware.staging.holds(requests[id].command.op)) {
        unstaged.push_back(&requests[id]);
        stageReads();
    } else {
        bringIn(requests[id]);
    }
}

void
HostStages::stageReads()
{
    while (!unstaged.empty() && hardware.staging.hasRoom()) {
        Request &read = *unstaged.front();
        unstaged.pop_front();
        Progress &own = progress[read.id];
        own.sectorsStaged = read.command.sectors;
        own.room =
            geometry.pageBytes *
            divideUp(own.sectorsStaged * SectorBytes, geometry.pageBytes);
        hardware.staging.take(now(), own.room);
        read.clock.charge(Stage::Buffer, now());
        bringIn(read);
    }
}

void
HostStages::sendOut(Request &request, uint32_t sectors, Origin origin)
{
    client.dataReady(request, sectors, origin);
    if (hardware.staging.holds(Op::Read)) {
        Progress &own = progress[request.id];
        freeRoom(own, own.room * sectors / own.sectorsStaged);
        own.sectorsStaged -= sectors;
    }
}

void
HostStages::freeRoom(Progress &own, uint64_t bytes)
{
    own.room -= bytes;
    hardware.staging.give(now(), bytes);
    // This may be inside a call by the controller, so it waits its turn.
    if (!unstaged.empty()) {
        defer(RoomMade);
    }
}

void
HostStages::bringIn(Request &request)
{
    const BlockCommand &command = request.command;
    Fabric &fabric = hardware.fabric;
    if (command.sectors > 0 && command.op == Op::Read && fabric.hasDram()) {
        fabric.readMap({command.first.value / geometry.unitSectors},
                       unitsOf(command), *this, makeErrand(request, 0));
    } else if (command.sectors > 0 && command.op == Op::Write &&
               fabric.takesTime()) {
        fabric.move({Route::HostToDram, 0, command.first.value * SectorBytes,
                     command.sectors * SectorBytes, this,
                     makeErrand(request, 0)});
    } else {
        server.serve(request);
    }
}

void
HostStages::dataReady(Request &request, uint32_t sectors, Origin origin)
{
    Fabric &fabric = hardware.fabric;
    const bool inDram = origin == Origin::Buffer ||
                        (origin == Origin::Flash && fabric.stagesReads());
    if (!inDram || !fabric.takesTime()) {
        sendOut(request, sectors, origin);
        return;
    }
    Progress &own = progress[request.id];
    const Sector at = request.command.first + own.sectorsOut;
    own.sectorsOut += sectors;
    ++own.errands;
    fabric.move({Route::DramToHost, 0, at.value * SectorBytes,
                 uint64_t(sectors) * SectorBytes, this,
                 makeErrand(request, sectors)});
}

void
HostStages::transferred(uint32_t id)
{
    Request &request = *errands[id].request;
    const uint32_t sectors = errands[id].sectors;
    errands.give(errands[id]);
    if (sectors == 0) {
        request.clock.charge(request.command.op == Op::Read ? Stage::Map
                                                            : Stage::Transfer,
                             now());
        server.serve(request);
    } else {
        sendOut(request, sectors, Origin::Buffer);
        --progress[request.id].errands;
        completeIfReady(request);
    }
}

void
HostStages::done(Request &request)
{
    Progress &own = progress[request.id];
    own.served = true;
    // A read gives back its room with its data, unless a zone has refused it.
    if (own.room > 0 && (request.command.op == Op::Write ||
                         request.outcome == Outcome::ZoneOffline)) {
        freeRoom(own, own.room);
    }
    completeIfReady(request);
}

void
HostStages::completeIfReady(Request &request)
{
    const Progress &own = progress[request.id];
    if (own.served && own.errands == 0) {
        request.clock.charge(Stage::Transfer, now());
        continueAt(request, Completed, hardware.firmware.complete(now()));
    }
}

} // namespace gemflash
