#include "gemflash/gem5/controller.hh"

#include "debug/FlashController.hh"
#include "gemflash/gem5/channel.hh"

namespace gem5
{
namespace
{

gemflash::SettingTexts
textsOf(const FlashControllerParams &p)
{
    gemflash::SettingTexts texts = flash::policyOptions(p.policy_options);
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/controller/settings.def"
#include "gemflash/ftl/settings.def"
#include "gemflash/host/settings.def"
    return texts;
}

} // namespace

FlashController::FlashController(const Params &p)
    : FlashPart(p, debug::FlashController),
      ssd(flash::guarded(*this, [&p] { return gemflash::Ssd(textsOf(p)); })),
      hostPort(name() + ".host_port", *this),
      channelPorts(flash::usingPorts<FlashChannel>(
          name() + ".channel_ports", p.port_channel_ports_connection_count))
{
    fatal_if(channelPorts.size() != p.channels,
             "%s has %d channels, but %d channel_ports; connect one "
             "FlashChannel for each, or change channels",
             name(), p.channels, channelPorts.size());
    ssd.setLog(&log);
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
            ssd.start(events, {p.seed, p.precondition, p.verify, p.image});
        });
    }
    return ssd;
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
    timeline().enter(
        *this, [this](gemflash::EventQueue &events) { ssd.finish(events); });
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

} // namespace gem5
