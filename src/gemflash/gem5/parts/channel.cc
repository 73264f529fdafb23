#include "gemflash/gem5/parts/channel.hh"

#include "debug/FlashChannel.hh"
#include "debug/FlashDie.hh"

namespace gem5
{
namespace
{

gemflash::SettingTexts
textsOf(const FlashChannelParams &p)
{
    gemflash::SettingTexts texts =
        flash::policyOptions(p.policy_options, p.extension_options);
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/channel/settings.def"
    return texts;
}

} // namespace

bool
FlashChannel::EitherFlag::enabled() const
{
    return own.enabled() || (TRACING_ON && debug::FlashDie);
}

void
FlashChannel::EitherFlag::write(const std::string &line)
{
    if (own.enabled()) {
        own.write(line);
    }
}

FlashChannel::FlashChannel(const FlashChannelParams &p)
    : FlashPart(p, debug::FlashChannel), eitherFlag(log),
      channel(flash::guarded(*this,
                             [&p] {
                                 return gemflash::Channel(
                                     gemflash::ChannelSettings(textsOf(p)));
                             })),
      controllerPort(name() + ".controller_port", *this),
      diePorts(flash::usingPorts<gemflash::Die>(
          name() + ".die_ports", p.port_die_ports_connection_count))
{
    fatal_if(diePorts.size() != uint64_t(p.ways) * p.dies,
             "%s has %d ways of %d dies, but %d die_ports; connect one "
             "FlashDie for each, or change ways or dies",
             name(), p.ways, p.dies, diePorts.size());
    channel.setLog(&eitherFlag);
}

gemflash::Channel &
FlashChannel::assemble()
{
    flash::guarded(*this, [this] {
        for (const auto &port : diePorts) {
            channel.attach(port->getId(), port->part());
        }
    });
    // Each FlashDie reads its own statistics, after this has run.
    statistics::registerDumpCallback([this] { channel.updateDies(); });
    return channel;
}

Port &
FlashChannel::getPort(const std::string &port, PortID index)
{
    if (port == "die_ports") {
        return *diePorts.at(index);
    }
    return port == "controller_port" ? controllerPort
                                     : FlashPart::getPort(port, index);
}

void
FlashChannel::init()
{
    fatal_if(!controllerPort.isConnected(),
             "%s is not connected; add it to a FlashController's "
             "channel_ports",
             controllerPort.name());
}

void
FlashChannel::resetStats()
{
    // The channel goes first, as it may yet add to its dies' statistics.
    channel.resetStats();
    FlashPart::resetStats();
}

} // namespace gem5
