// Writes, trims and set-up. Reads are in controller_read.cc.

#include "gemflash/controller/controller.hh"

#include "gemflash/ftl/page/page_ftl.hh"
#include "gemflash/ftl/waf/waf_ftl.hh"

namespace gemflash
{

void
Controller::check(const ControllerSettings &settings, const FtlSettings &ftl,
                  const DieSettings &die, const Layout &layout)
{
    PageFtl::check(ftl, layout);
    if (ftl.mapping == "waf") {
        WafFtl::check(ftl, die, settings.waf);
    }
    WriteBuffer::check(settings, layout);
    ReadCache::check(settings, layout);
    // These check their settings as they are made.
    const Dram dram(settings);
    const BitErrors errors(settings);
    const Code code(settings, layout.unitBytes);
}

Controller::Controller(const ControllerSettings &given,
                       const FtlSettings &ftlGiven, const Layout &shape,
                       FlashPath &flash, Memory *memory,
                       ControllerClient &above, EventQueue &events,
                       const StartOptions &options)
    : settings(given), layout(shape), path(flash),
      ftlSettings(ftlGiven), hardware{Firmware(given),
                                      Fabric(given, ftlSettings, shape, memory,
                                             events),
                                      Ecc(given, shape, options.seed),
                                      ReadStaging(given)},
      client(&above), verify(options.verify),
      buffer(given, shape, stats, *this), cache(given, shape)
{
    path.start(events, options.seed, verify);
    if (!layout.isHuge()) {
        std::vector<CellArray *> cells(layout.dies);
        for (uint32_t die = 0; die < layout.dies; ++die) {
            cells[die] = &path.die(die).cells();
        }
        CellArray::makeDense(cells);
    }
    if (HostStages::needed(settings, hardware)) {
        client =
            &hostStages.emplace(layout, hardware, requests,
                                static_cast<Server &>(*this), above, events);
    }
    delivers = verify || client->watchesData();
    Backend *backend = &path;
    if (FlashStages::needed(settings, hardware)) {
        backend =
            &flashStages.emplace(settings, layout, hardware, path, events);
    }
    FtlClient &self = *this;
    if (ftlSettings.mapping == "waf") {
        ftl = std::make_unique<WafFtl>(ftlSettings, settings.waf, layout,
                                       *backend, self, options);
    } else {
        ftl = std::make_unique<PageFtl>(ftlSettings, layout, *backend, self,
                                        options);
    }
    if (flashStages) {
        flashStages->reportTo(*ftl, ftlSettings.mapping != "waf");
    } else {
        path.reportTo(*ftl);
    }
    if (options.image.empty()) {
        ftl->precondition(options);
    } else {
        load(options.image);
    }
    ftl->start(events);
    buffer.start(events, *ftl, verify);
}

void
Controller::submit(Request &request)
{
    if (hostStages) {
        hostStages->submit(request);
    } else {
        serve(request);
    }
}

void
Controller::serve(Request &request)
{
    const Op op = request.command.op;
    if (op == Op::Flush) {
        buffer.flush(request);
    } else if (request.command.sectors == 0) {
        client->done(request);
    } else if (op == Op::Read) {
        read(request);
    } else if (op == Op::Write) {
        buffer.write(request);
    } else {
        trim(request);
    }
    ftl->dispatch();
}

void
Controller::trim(Request &request)
{
    const BlockCommand &command = request.command;
    const Unit end{(command.first.value + command.sectors) /
                   layout.unitSectors};
    if (ftl->readOnly()) {
        request.outcome = Outcome::ReadOnly;
    } else {
        for (Unit unit{divideUp(command.first.value, layout.unitSectors)};
             unit < end; unit = unit + 1) {
            buffer.trim(unit);
            cache.invalidate(unit);
            ftl->trim(unit);
        }
    }
    client->done(request);
}

bool
Controller::isCurrent(uint32_t token) const
{
    return buffer.isCurrent(token);
}

void
Controller::unitWritten(uint32_t token, const FlashOp &program)
{
    buffer.written(token, program);
}

void
Controller::writesChanged()
{
    buffer.pump();
}

void
Controller::unitChanged(Unit unit)
{
    if (cache.enabled()) {
        cache.invalidate(unit);
    }
}

void
Controller::unitStored(Unit unit, const std::vector<Tag> &tags)
{
    // A line that is still loading the unit's old data keeps its place.
    if (ReadCache::Line *line =
            cache.find(unit) ? nullptr : cache.claim(unit)) {
        line->tags = tags;
        cache.loaded(*line, true);
    }
}

void
Controller::requestDone(Request &request)
{
    client->done(request);
}

void
Controller::windDown()
{
    hardware.endServing();
    ftl->park();
    buffer.flushAll();
    ftl->dispatch();
}

std::string
Controller::describe() const
{
    std::string text = buffer.describe() + "; " + ftl->describe();
    for (size_t i = 0; i < path.all().size(); ++i) {
        if (const size_t held = path.all()[i]->outstanding()) {
            text += format("; channel %zu holds %zu transactions", i, held);
        }
    }
    return text;
}

void
Controller::readStats(Readings &into) const
{
    stats.read(into, "buffer.");
    ftl->stats.read(into, "ftl.");
    hardware.readStats(into);
    hardware.readServingTimes(into);
}

void
Controller::resetStats()
{
    stats.reset();
    ftl->stats.reset();
    hardware.resetStats();
}

} // namespace gemflash
