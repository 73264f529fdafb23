#include "gemflash/gem5/parts/controller.hh"

#include "debug/FlashController.hh"
#include "debug/FlashFtl.hh"
#include "gemflash/gem5/parts/channel.hh"
#include "gemflash/gem5/parts/python_policy.hh"

namespace gem5
{
namespace
{

gemflash::SettingTexts
textsOf(const FlashControllerParams &p)
{
    gemflash::SettingTexts texts =
        flash::policyOptions(p.policy_options, p.extension_options);
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/cache/settings.def"
#include "gemflash/controller/settings.def"
#include "gemflash/drive/settings.def"
#include "gemflash/firmware/settings.def"
#include "gemflash/ftl/settings.def"
    return texts;
}

} // namespace

FlashController::Layers::Layers(flash::DebugLog &whole,
                                const std::string &owner)
    : whole(whole), ftl(debug::FlashFtl, owner)
{}

void
FlashController::Layers::write(const std::string &line)
{
    if (whole.enabled()) {
        whole.write(line);
    } else if (line.rfind("request ", 0) != 0) {
        ftl.write(line);
    }
}

FlashController::FlashController(const Params &p)
    : FlashPart(p, debug::FlashController),
      ssd(flash::guarded(*this, [&p] { return gemflash::Ssd(textsOf(p)); })),
      layers(log, name()), hostPort(name() + ".host_port", *this),
      channelPorts(flash::usingPorts<FlashChannel>(
          name() + ".channel_ports", p.port_channel_ports_connection_count))
{
    fatal_if(channelPorts.size() != p.channels,
             "%s has %d channels, but %d channel_ports; connect one "
             "FlashChannel for each, or change channels",
             name(), p.channels, channelPorts.size());
    ssd.setLog(&layers);
}

gemflash::BlockDevice &
FlashController::device()
{
    if (!std::exchange(started, true)) {
        timeline().enter(*this, [this](gemflash::EventQueue &events) {
            for (const auto &port : channelPorts) {
                ssd.attach(port->getId(), port->part().assemble());
            }
            const Params &p = params();
            gemflash::StartOptions start{p.seed, p.precondition, p.verify,
                                         p.image};
            start.victimPolicy = flash::pythonVictimPolicy(name());
            start.firmware = {p.firmware, p.profile, {}, p.firmware_output};
            if (p.gdb >= 0) {
                start.firmware.gdbPort = p.gdb;
            }
            if (!checkpoint.empty()) {
                start.checkpoint = checkpoint;
                start.precondition = "fill";
                start.image.clear();
            }
            ssd.start(events, start);
            if (!p.window_cycles.empty()) {
                window.emplace(ssd, events, p.window_cycles);
            }
        });
        timeline().join(*this);
    }
    if (window) {
        return *window;
    }
    return ssd;
}

flash::Window &
FlashController::wantedWindow()
{
    if (!window) {
        fatal("%s: a window needs a file; set window_cycles", name());
    }
    return *window;
}

void
FlashController::openWindow(Tick start, Tick length)
{
    wantedWindow().open(start, length);
}

flash::Window::Recorded
FlashController::closeWindow()
{
    return flash::guarded(*this, [this] { return wantedWindow().close(); });
}

void
FlashController::ageFor(const gemflash::Runner &runner)
{
    if (ssd.awaitsAgeing()) {
        gemflash::JobMix mix = runner.mix(params().seed);
        ssd.age(mix);
    }
}

flash::NamedValues
FlashController::readings()
{
    timeline().catchUp();
    return flash::namedValues(ssd.readings());
}

void
FlashController::finish()
{
    fatal_if(
        usesGem5Memory,
        "%s: finish() runs the drive alone, but a FlashDram needs gem5 to "
        "run too; call m5.simulate() for longer than buffer.timeout instead",
        name());
    timeline().enter(*this, [this](gemflash::EventQueue &events) {
        ssd.finish(events, gemflash::Ssd::Ending::Pause);
        if (drainState() == DrainState::Drained) {
            ssd.drain();
        }
    });
}

Port &
FlashController::getPort(const std::string &port, PortID index)
{
    if (port == "channel_ports") {
        return *channelPorts.at(index);
    }
    return port == "host_port" ? hostPort : FlashPart::getPort(port, index);
}

void
FlashController::resetStats()
{
    timeline().catchUp();
    FlashPart::resetStats();
    ssd.resetStats();
}

void
FlashController::serialize(CheckpointOut &cp) const
{
    flash::saveVersion(cp);
    const std::string file = name() + ".drive";
    SERIALIZE_SCALAR(file);
    timeline().enter(*this, [&](gemflash::EventQueue &) {
        ssd.saveCheckpoint(CheckpointIn::dir() + file);
    });
}

void
FlashController::unserialize(CheckpointIn &cp)
{
    flash::checkVersion(*this, cp);
    std::string file;
    UNSERIALIZE_SCALAR(file);
    timeline().enter(*this, [&](gemflash::EventQueue &) {
        ssd.restoreCheckpoint(cp.getCptDir() + file);
    });
}

void
FlashController::loadState(CheckpointIn &cp)
{
    if (std::exchange(loaded, true)) {
        return;
    }
    timeline().loadState(cp);
    if (!cp.sectionExists(name())) {
        fatal_if(!checkpoint.empty(),
                 "%s: bad input: the checkpoint's folder has this drive's "
                 "file from another checkpoint; remove it",
                 name());
        inform("%s is not in the checkpoint, so it starts as a new drive",
               name());
    }
    FlashPart::loadState(cp);
}

} // namespace gem5
