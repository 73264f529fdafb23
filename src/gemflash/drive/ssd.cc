#include "gemflash/drive/ssd.hh"

#include <utility>

#include "gemflash/core/image_file.hh"
#include "gemflash/drive/facts.hh"
#include "gemflash/drive/memory_check.hh"
#include "gemflash/drive/saved_drive.hh"
#include "gemflash/drive/zone_series.hh"
#include "gemflash/firmware/plan.hh"
#include "gemflash/firmware/settings.hh"

namespace gemflash
{

Ssd::Ssd(const SettingTexts &texts)
    : hostSettings(texts), controllerSettings(texts), ftlSettings(texts),
      link(hostSettings), path(ftlSettings.channels),
      stats(hostSettings.history_interval,
            [this](History::Totals &totals) {
                totals.bytesProgrammed = double(path.bytesProgrammed());
                totals.freeGroups = double(controller->freeGroups());
            }),
      tenants(stats, path), scheduled(controllerSettings)
{
    scheduled.showStats(stats);
    stats.derive("elapsed", StatUnit::Picosecond,
                 "Since the statistics were reset",
                 [this] { return double(now() - statsSince); });
    stats.derive("active", StatUnit::Picosecond,
                 "From the first submission until the flash went quiet too",
                 [this] { return double(stats.span(path.lastActivity())); });
    stats.derive("serving", StatUnit::Picosecond,
                 "The span of the serving times: as active, but without a "
                 "run's final flush",
                 [this] {
                     return double(stats.span(
                         controller->woundDown() ? 0 : path.lastActivity()));
                 });
    stats.derive("events", StatUnit::Count, "Events that the model ran",
                 [this] { return double(clock->eventsRun() - eventsSince); });
}

std::unique_ptr<ControllerPlan>
Ssd::plan(const ChannelSettings &channel, const DieSettings &die,
          const StartOptions &options)
{
    die.check();
    if (!options.firmware.elf.empty()) {
        return firmware::planFirmware(options.firmware.elf, controllerSettings,
                                      channel, die);
    }
    // A wrong value is refused even where it would do nothing.
    const FirmwareSettings unused(controllerSettings.texts());
    SavedDrive::adoptStriping(
        options, ftlSettings.channels * channel.ways * channel.dies,
        ftlSettings);
    auto made =
        ControllerPlan::of(controllerSettings, ftlSettings, channel, die);
    if (made->hostMemory > 0 && link.halfDuplex()) {
        refuseSetting("ftl.host_memory",
                      "a SATA drive cannot reach the host's "
                      "memory; use 0, or a PCIe host.link");
    }
    return made;
}

Readings
Ssd::facts(const ControllerPlan &given, const ChannelSettings &channel,
           const DieSettings &die, const std::string &prefix) const
{
    return driveFacts(given, {hostSettings, controllerSettings, channel, die},
                      link, prefix);
}

void
Ssd::start(EventQueue &events, const StartOptions &options)
{
    setting::choice(
        {options.precondition, "precondition", "empty|fill|steady|workload"});
    path.checkWiring();
    planned =
        plan(path.all().front()->settings(), path.die(0).settings(), options);
    checkMemoryToStart(*planned, options);
    controller =
        planned->build({*this, path, memory, ahead, events, options, link});
    if (options.image.empty()) {
        controller->precondition(options);
    } else {
        SavedDrive(*planned, path, *controller).loadImageFrom(options.image);
    }
    controller->start(events);
    controller->setLog(log);
    tenants.start(*planned);
    scheduled.start(planned->geometry, path, *controller, link.slots());
    if (planned->zones.count > 0) {
        zoneOrder.emplace(planned->zones);
    }
    if (planned->placement.handles > 0) {
        placing.emplace(*planned, *controller, path);
    }
    join(events);
    clock = &events;
    statsSince = now();
    unaged = options.precondition == "workload" && options.image.empty();
    if (options.verify) {
        oracle.emplace(
            controller->startsFull()           ? Oracle::Start::Filled
            : unaged || !options.image.empty() ? Oracle::Start::Either
            : options.precondition == "empty"  ? Oracle::Start::Empty
                                               : Oracle::Start::Filled,
            unitSectors(), planned->zones);
    }
}

void
Ssd::age(AgeingLoad &load)
{
    GEMFLASH_CHECK(unaged);
    unaged = false;
    controller->age(load);
}

uint64_t
Ssd::capacitySectors() const
{
    return planned->hostUnits * unitSectors();
}

void
Ssd::grantHostMemory(uint64_t bytes)
{
    if (planned->hostMemory > 0) {
        controller->grantHostMemory(bytes);
    }
}

void
Ssd::submit(const BlockCommand &command, BlockClient &client, uint64_t cookie)
{
    GEMFLASH_CHECK(command.sectors <= capacitySectors() &&
                   command.first.value <= capacitySectors() - command.sectors);
    if (draining || unaged || paused) {
        prepareForRequest();
    }
    Request &request = controller->requests.take();
    request.command = command;
    request.outcome = Outcome::Success;
    request.unmapped = false;
    request.clock.restart(now());
    if (request.id >= tickets.size()) {
        tickets.resize(size_t(request.id) + 1);
    }
    tickets[request.id] = {&client, cookie, now(), 0};
    GEMFLASH_LOG(log, "request %u: %s %lu sectors at %lu", request.id,
                 nameOf(command.op), command.sectors, command.first.value);
    stats.begin(now());
    tenants.begin(command);
    if (placing && command.op == Op::Write) {
        placing->begin(request.command);
    }
    if (oracle) {
        oracle->submitted(request);
    }
    if (scheduled.enabled()) {
        scheduled.add(request, now());
        letInScheduled();
    } else if (link.slots() != NoIndex && outstanding() > link.slots()) {
        queued.push_back(&request);
    } else {
        cross(request);
    }
}

void
Ssd::prepareForRequest()
{
    if (unaged) {
        refuseSetting("precondition",
                      "workload needs jobs or a trace, which this host does "
                      "not give; use steady, or an image from gemflash run");
    }
    measured.clear();
    paused = false;
    controller->hold(false);
}

void
Ssd::letInScheduled()
{
    while (Request *next = scheduled.take(now())) {
        next->clock.charge(Stage::HostQueue, now());
        cross(*next);
    }
}

/** The request has a slot of the link. */
inline void
Ssd::cross(Request &request)
{
    if (zoneOrder) {
        if (zoneOrder->enter(request)) {
            send(request);
        }
    } else if (request.command.asked() > Op::Flush) {
        request.outcome = Outcome::Unsuitable;
        request.clock.charge(Stage::HostQueue, now());
        done(request);
    } else {
        send(request);
    }
}

/** Sends the command, and a write's data, over the link. */
void
Ssd::send(Request &request)
{
    if (!link.takesTime()) {
        controller->submit(request);
        return;
    }
    request.clock.charge(Stage::HostQueue, now());
    Time arrival = link.command(now());
    const uint64_t bytes = request.command.sectors * SectorBytes;
    if (request.command.op == Op::Write) {
        link.fetchPrpList(now(), bytes, false);
        arrival = link.dataToDrive(now(), bytes) + (arrival - now());
    } else if (request.command.op == Op::Read) {
        arrival += link.fetchPrpList(now(), bytes, true);
    }
    request.clock.charge(Stage::Link, arrival);
    if (arrival == now()) {
        controller->submit(request);
    } else {
        schedule(arrival, Arrived, request.id);
    }
}

void
Ssd::dataReady(Request &request, uint32_t sectors, Origin)
{
    tickets[request.id].dataDone =
        link.dataToHost(now(), uint64_t(sectors) * SectorBytes);
}

void
Ssd::done(Request &request)
{
    GEMFLASH_CHECK(request.clock.mark == now());
    if (!link.takesTime()) {
        defer(Completed, request.id);
        return;
    }
    const Time arrival = link.completion(now(), tickets[request.id].dataDone);
    request.clock.charge(Stage::Link, arrival);
    if (arrival == now()) {
        defer(Completed, request.id);
    } else {
        schedule(arrival, Completed, request.id);
    }
}

void
Ssd::handle(uint8_t kind, uint32_t id)
{
    if (kind == Arrived) {
        controller->submit(controller->requests[id]);
    } else {
        complete(controller->requests[id]);
    }
}

void
Ssd::complete(Request &request)
{
    const Ticket &ticket = tickets[request.id];
    BlockClient &client = *ticket.client;
    const Completion completion{request.command, request.outcome,
                                ticket.cookie, ticket.submitted, now()};
    GEMFLASH_LOG(log, "request %u: done", request.id);
    stats.end(request, now() - ticket.submitted, now());
    tenants.end(request, now() - ticket.submitted);
    if (oracle) {
        oracle->completed(request, *controller);
    }
    if (placing && request.command.op == Op::Write) {
        placing->end(request);
    }
    controller->requests.give(request);
    if (zoneOrder) {
        zoneOrder->leave(completion.command, [this](Request &next) {
            next.clock.charge(Stage::HostQueue, now());
            send(next);
        });
    }
    if (scheduled.enabled()) {
        scheduled.completed(request, now());
        letInScheduled();
    } else if (!queued.empty()) {
        Request &next = *queued.front();
        queued.pop_front();
        cross(next);
    }
    if (draining && outstanding() == 0) {
        controller->hold(true);
    }
    client.completed(completion);
}

bool
Ssd::finish(EventQueue &events, Ending ending, uint64_t mostEvents)
{
    const auto runWhile = [&](auto going) {
        for (; going() && mostEvents > 0; --mostEvents) {
            if (!events.step()) {
                throw RunError(format(
                    "the drive has stalled with %zu requests "
                    "outstanding, %zu of them in the host's queue; %s%s",
                    outstanding(), queued.size() + scheduled.waiting(),
                    controller->describe().c_str(), path.describe().c_str()));
            }
        }
        return !going();
    };
    resume();
    if (ending == Ending::Complete && std::exchange(paused, false)) {
        controller->hold(false);
    }
    controller->windDown();
    if (!runWhile([this] { return outstanding() > 0; })) {
        return false;
    }
    // Again, for writes that were still on their way to the buffer.
    controller->windDown();
    if (ending == Ending::Pause) {
        paused = true;
        controller->holdOnceStored();
        measureAsFarAsDue(events, mostEvents);
    }
    return runWhile([this] { return !controller->quiet(); });
}

/**
 * After a warm-up the dies began with its writes, so as many are left out at
 * the end. They are looked at by the clock, as short cuts change the events.
 */
void
Ssd::measureAsFarAsDue(EventQueue &events, uint64_t &mostSteps)
{
    const std::optional<uint64_t> due = controller->measuredBytes();
    const Time step =
        std::max(path.die(0).settings().t_prog[0] / 64, Microsecond);
    for (; due && measured.empty() && mostSteps > 0; --mostSteps) {
        events.runThrough(now());
        if (controller->quiet() || !controller->holdsDirtyData() ||
            events.nextTime() == Never) {
            return;
        }
        if (path.bytesProgrammed() >= *due) {
            endMeasuring();
        } else {
            events.runThrough(now() + step);
        }
    }
}

void
Ssd::endMeasuring()
{
    measured = readings();
    // The FTL counts a program when it is sent, and some are yet to start.
    for (Reading &reading : measured) {
        if (reading.name == "ftl.programmed_bytes") {
            reading.value = double(path.bytesProgrammed());
        }
    }
}

void
Ssd::save(const std::string &image)
{
    SavedDrive(*planned, path, *controller).saveImageTo(image);
}

void
Ssd::drain()
{
    draining = true;
    controller->hold(outstanding() == 0);
}

bool
Ssd::drained() const
{
    return outstanding() == 0 && controller->quiet() && path.quiet();
}

void
Ssd::resume()
{
    if (std::exchange(draining, false)) {
        controller->hold(false);
    }
}

void
Ssd::visitCheckpoint(Archive &archive, const std::string &file)
{
    const SavedDrive saved(*planned, path, *controller);
    saved.visitStriping(archive, file, "checkpoint");
    Time taken = now();
    archive(taken);
    if (taken != now()) {
        throw InputError(format("%s: the checkpoint was taken at %lu ps, but "
                                "the clock is at %lu; restore it with the "
                                "rest of its checkpoint",
                                file.c_str(), taken, now()));
    }
    saved.visitCheckpoint(archive, file, oracle.has_value());
    archive(link);
    if (archive.version() >= 2) {
        archive(tenants, scheduled);
        archive.section(placing ? "placement" : "", [this](Archive &part) {
            if (placing) {
                part(*placing);
            }
        });
    }
    if (oracle) {
        archive(*oracle);
    }
}

void
Ssd::saveCheckpoint(const std::string &file)
{
    GEMFLASH_CHECK(draining && drained());
    saveImage(
        file, [&](Archive &archive) { visitCheckpoint(archive, file); },
        DriveCheckpoint);
}

void
Ssd::restoreCheckpoint(const std::string &file)
{
    drain();
    GEMFLASH_CHECK(drained());
    loadImage(
        file, [&](Archive &archive) { visitCheckpoint(archive, file); },
        DriveCheckpoint);
}

Readings
Ssd::ownReadings() const
{
    return ownReadings(Wear(path));
}

Readings
Ssd::ownReadings(const Wear &wear) const
{
    Readings all;
    stats.read(all, "host.");
    link.stats.read(all, "link.");
    controller->readStats(all);
    if (placing) {
        placing->readStats(all);
    }
    wear.readSummary(all);
    return all;
}

Readings
Ssd::readings() const
{
    if (!measured.empty()) {
        return measured;
    }
    const Wear wear(path);
    Readings all = ownReadings(wear);
    Time busyUntil = 0;
    for (uint32_t die = 0; die < planned->geometry.dies; ++die) {
        busyUntil = std::max(busyUntil, path.die(die).busyUntil());
    }
    all.push_back({"host.time_outside", StatUnit::Picosecond,
                   "Before the first request, and after the last one's work",
                   double(stats.outside(statsSince, busyUntil, now()))});
    stats.readSeries(all);
    tenants.readSeries(all);
    if (zones()) {
        readZoneSeries(*zones(), all);
    }
    if (placing) {
        placing->readSeries(all);
    }
    wear.readSeries(all);
    controller->readProfile(all);
    const Readings fixed = facts(*planned, path.all().front()->settings(),
                                 path.die(0).settings(), "facts.");
    all.insert(all.end(), fixed.begin(), fixed.end());
    for (size_t i = 0; i < path.all().size(); ++i) {
        path.all()[i]->readAll(all, format("channel%zu.", i));
    }
    return all;
}

void
Ssd::resetStats()
{
    measured.clear();
    stats.restart(now(), outstanding());
    tenants.reset();
    if (placing) {
        placing->resetStats();
    }
    statsSince = now();
    eventsSince = clock->eventsRun();
    link.stats.reset();
    controller->resetStats();
    for (Channel *channel : path.all()) {
        channel->resetAll();
    }
}

void
Ssd::setLog(Log *to)
{
    log = to;
    if (controller) {
        controller->setLog(to);
    }
}

} // namespace gemflash
