#pragma once

#include "gemflash/channel/channel.hh"
#include "gemflash/gem5/part.hh"
#include "gemflash/gem5/ports.hh"
#include "params/FlashChannel.hh"

namespace gem5
{

class FlashChannel : public FlashPart
{
  public:
    explicit FlashChannel(const FlashChannelParams &p);

    /** For whoever drives the channel: attaches the dies. Call it once. */
    gemflash::Channel &assemble();

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void resetStats() override;

  private:
    gemflash::Readings ownReadings() override { return channel.readings(); }

    gemflash::Channel channel;
    flash::OfferingPort<FlashChannel> controllerPort;
    flash::UsingPorts<gemflash::Die> diePorts;
};

} // namespace gem5
