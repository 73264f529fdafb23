#pragma once

#include "gemflash/gem5/part.hh"
#include "gemflash/gem5/ports.hh"
#include "gemflash/gem5/timeline.hh"
#include "gemflash/host/ssd.hh"
#include "params/FlashController.hh"

namespace gem5
{

class FlashChannel;

/** The host link, the controller and the FTL. */
class FlashController : public FlashPart
{
  public:
    PARAMS(FlashController);
    explicit FlashController(const Params &p);

    /** Starts the drive if need be, since init() calls come in any order. */
    gemflash::BlockDevice &device();
    /** Before any init(): replaces the DRAM of the settings. */
    void useMemory(gemflash::Memory &memory)
    {
        ssd.useMemory(memory);
        usesGem5Memory = true;
    }
    FlashTimeline &timeline() const { return *params().timeline; }
    /** Of the whole drive, channels and dies included. */
    flash::NamedValues readings();
    /**
     * Ends the run as the standalone drive does, by emptying the write
     * buffer. It takes none of gem5's time.
     */
    void finish();

    Port &getPort(const std::string &port, PortID index) override;
    void init() override { device(); }
    void resetStats() override;

  private:
    gemflash::Readings ownReadings() override { return ssd.ownReadings(); }

    gemflash::Ssd ssd;
    flash::OfferingPort<FlashController> hostPort;
    flash::UsingPorts<FlashChannel> channelPorts;
    bool started = false;
    bool usesGem5Memory = false;
};

} // namespace gem5
