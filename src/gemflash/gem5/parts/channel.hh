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
    /**
     * Writes the channel's lines under FlashChannel. It is enabled by FlashDie
     * too, so that the dies' lines come from the long way, at their own ticks.
     */
    class EitherFlag : public gemflash::Log
    {
      public:
        explicit EitherFlag(flash::DebugLog &own) : own(own) {}

        bool enabled() const override;
        void write(const std::string &line) override;

      private:
        flash::DebugLog &own;
    };

    gemflash::Readings ownReadings() override { return channel.readings(); }

    EitherFlag eitherFlag;
    gemflash::Channel channel;
    flash::OfferingPort<FlashChannel> controllerPort;
    flash::UsingPorts<gemflash::Die> diePorts;
};

} // namespace gem5
