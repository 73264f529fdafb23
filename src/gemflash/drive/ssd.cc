#include "gemflash/drive/ssd.hh"

#include "gemflash/core/machine_memory.hh"
#include "gemflash/drive/facts.hh"

namespace gemflash
{
namespace
{

void
requireMemory(uint64_t bytes, const char *what, const char *remedy)
{
    if (const uint64_t limit = machineMemory(); bytes > limit) {
        refuseSetting("geometry.blocks",
                      format("%s would take about %.1f GiB, and this machine "
                             "has %.1f; %s",
                             what, double(bytes) / 0x1p30,
                             double(limit) / 0x1p30, remedy));
    }
}

} // namespace

Ssd::Ssd(const SettingTexts &texts)
    : hostSettings(texts), controllerSettings(texts), ftlSettings(texts),
      link(hostSettings), path(ftlSettings.channels)
{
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

Layout
Ssd::plan(const ChannelSettings &channel, const DieSettings &die) const
{
    die.check();
    const Layout planned(ftlSettings, channel, die,
                         controllerSettings.writesBack());
    Controller::check(controllerSettings, ftlSettings, die, planned);
    return planned;
}

Readings
Ssd::facts(const Layout &planned, const ChannelSettings &channel,
           const DieSettings &die, const std::string &prefix) const
{
    return driveFacts(planned, {controllerSettings, ftlSettings, channel, die},
                      link, prefix);
}

void
Ssd::checkMemory(const Layout &planned, const StartOptions &options) const
{
    const bool steady =
        options.precondition == "steady" && ftlSettings.mapping != "waf";
    requireMemory(
        steady ? planned.memoryBytes(planned.slots, planned.units)
               : planned.memoryBytes(0, 0),
        "the drive",
        steady ? "use fewer blocks or dies, a larger ftl.mapping_unit, or "
                 "--precondition fill"
               : "use fewer blocks or dies");
}

void
Ssd::checkMemoryFor(double sectors, double distinctSectors) const
{
    if (ftlSettings.mapping != "waf") {
        const auto units = [this](double count) {
            return uint64_t(std::min(count / double(layout->unitSectors),
                                     double(layout->slots)));
        };
        requireMemory(
            layout->memoryBytes(units(sectors), units(distinctSectors)),
            "with all that the workload writes, the drive",
            "write less, or use fewer blocks or dies, a larger "
            "ftl.mapping_unit, or ftl.mapping waf");
    }
}

void
Ssd::expectWrites(double sectors)
{
    // Far fewer may be written, so only a little memory is staked on it.
    constexpr double MostUnits = 1 << 20;
    controller->expectWrites(
        uint64_t(std::min(sectors / double(layout->unitSectors), MostUnits)));
}

void
Ssd::start(EventQueue &events, const StartOptions &options)
{
    setting::choice(
        {options.precondition, "precondition", "empty|fill|steady"});
    path.checkWiring();
    layout = plan(path.all().front()->settings(), path.die(0).settings());
    checkMemory(*layout, options);
    controller.emplace(controllerSettings, ftlSettings, *layout, path, memory,
                       static_cast<ControllerClient &>(*this), events,
                       options);
    controller->setLog(log);
    join(events);
    clock = &events;
    statsSince = now();
    if (options.verify) {
        oracle.emplace(!options.image.empty() ? Oracle::Start::Either
                       : options.precondition == "empty"
                           ? Oracle::Start::Empty
                           : Oracle::Start::Filled,
                       layout->unitSectors);
    }
}

uint64_t
Ssd::capacitySectors() const
{
    return layout->hostUnits * layout->unitSectors;
}

void
Ssd::expect(const BlockCommand &command) const
{
    // The misses of a longer one overlap by themselves.
    constexpr uint64_t MostUnits = 4;
    const Unit first{command.first.value / layout->unitSectors};
    uint64_t units = 0;
    do {
        controller->translation().prefetch(first + units,
                                           command.op == Op::Write);
    } while (++units * layout->unitSectors < command.sectors &&
             units < MostUnits);
}

void
Ssd::submit(const BlockCommand &command, BlockClient &client, uint64_t cookie)
{
    GEMFLASH_CHECK(command.sectors <= capacitySectors() &&
                   command.first.value <= capacitySectors() - command.sectors);
    if (draining) {
        controller->hold(false);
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
    if (oracle) {
        oracle->submitted(request);
    }
    if (link.slots() != NoIndex && outstanding() > link.slots()) {
        queued.push_back(&request);
    } else {
        cross(request);
    }
}

/** Sends the command, and a write's data, over the link. */
void
Ssd::cross(Request &request)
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
    if (oracle) {
        oracle->completed(request);
    }
    controller->requests.give(request);
    if (!queued.empty()) {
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
Ssd::finish(EventQueue &events, uint64_t mostEvents)
{
    resume();
    // Twice, for writes that were still on their way to the buffer.
    for (int pass = 0; pass < 2; ++pass) {
        controller->windDown();
        while (busy()) {
            if (mostEvents-- == 0) {
                return false;
            }
            if (!events.step()) {
                throw RunError(
                    format("the drive has stalled with %zu requests "
                           "outstanding, %zu of them in the host's queue; %s",
                           outstanding(), queued.size(),
                           controller->describe().c_str()));
            }
        }
    }
    return true;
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
    wear.readSummary(all);
    return all;
}

Readings
Ssd::readings() const
{
    const Wear wear(path);
    Readings all = ownReadings(wear);
    stats.readSeries(all);
    wear.readSeries(all);
    const Readings fixed = facts(*layout, path.all().front()->settings(),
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
    stats.restart(now(), outstanding());
    statsSince = now();
    eventsSince = clock->eventsRun();
    link.stats.reset();
    controller->resetStats();
    for (Channel *channel : path.all()) {
        channel->resetStats();
        for (uint32_t i = 0; i < channel->dieCount(); ++i) {
            channel->die(i).resetStats();
        }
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
