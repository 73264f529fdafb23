#include "gemflash/gem5/parts/die.hh"

#include "debug/FlashDie.hh"

namespace gem5
{
namespace
{

gemflash::SettingTexts
textsOf(const FlashDieParams &p)
{
    gemflash::SettingTexts texts = flash::policyOptions(p.policy_options);
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/nand/settings.def"
    return texts;
}

} // namespace

FlashDie::FlashDie(const FlashDieParams &p)
    : FlashPart(p, debug::FlashDie),
      die(flash::guarded(
          *this,
          [&p] { return gemflash::Die(gemflash::DieSettings(textsOf(p))); })),
      channelPort(name() + ".channel_port", die)
{
    die.setLog(&log);
}

Port &
FlashDie::getPort(const std::string &port, PortID index)
{
    return port == "channel_port" ? channelPort
                                  : FlashPart::getPort(port, index);
}

void
FlashDie::init()
{
    fatal_if(!channelPort.isConnected(),
             "%s is not connected; add it to a FlashChannel's die_ports",
             channelPort.name());
}

void
FlashDie::resetStats()
{
    FlashPart::resetStats();
    die.resetStats();
}

} // namespace gem5
