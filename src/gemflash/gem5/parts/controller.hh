#pragma once

#include "gemflash/drive/ssd.hh"
#include "gemflash/gem5/part.hh"
#include "gemflash/gem5/parts/window.hh"
#include "gemflash/gem5/ports.hh"
#include "gemflash/gem5/timeline.hh"
#include "gemflash/workload/runner.hh"
#include "params/FlashController.hh"

namespace gem5
{

class FlashChannel;

/** The host link, the controller and the FTL. */
class FlashController : public FlashPart, private FlashTimeline::Member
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
    /** Before any init(): a checkpoint will replace the starting state. */
    void expectRestore(const std::string &file) { checkpoint = file; }
    /** Completes a "workload" start with the jobs of `runner`. */
    void ageFor(const gemflash::Runner &runner);
    /** These two need the parameter window_cycles. */
    void openWindow(Tick start, Tick length);
    flash::Window::Recorded closeWindow();

    Port &getPort(const std::string &port, PortID index) override;
    void init() override { device(); }
    void resetStats() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;
    /** Its host may call this early; later calls do nothing. */
    void loadState(CheckpointIn &cp) override;

  private:
    /** The drive has one log, which this parts by layer. */
    class Layers : public gemflash::Log
    {
      public:
        Layers(flash::DebugLog &whole, const std::string &owner);
        bool enabled() const override
        {
            return whole.enabled() || ftl.enabled();
        }
        void write(const std::string &line) override;

      private:
        flash::DebugLog &whole;
        flash::DebugLog ftl;
    };

    void park() override { ssd.drain(); }
    bool quiet() const override { return ssd.drained(); }
    void unpark() override { ssd.resume(); }
    flash::Window &wantedWindow();
    gemflash::Readings ownReadings() override { return ssd.ownReadings(); }

    /** Mutable because one visit() both saves and loads. */
    mutable gemflash::Ssd ssd;
    std::optional<flash::Window> window;
    Layers layers;
    flash::OfferingPort<FlashController> hostPort;
    flash::UsingPorts<FlashChannel> channelPorts;
    bool started = false;
    /** The file that will be restored, if any. */
    std::string checkpoint;
    bool loaded = false;
    bool usesGem5Memory = false;
};

} // namespace gem5
