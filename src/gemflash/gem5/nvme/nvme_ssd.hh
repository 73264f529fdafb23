#pragma once

#include "gemflash/gem5/isa/msi_port.hh"
#include "gemflash/gem5/parts/controller.hh"
#include "gemflash/gem5/release.hh"
#include "gemflash/workload/request_log.hh"
#include "params/NvmeSsd.hh"

// gem5's macro would swallow NvmePlatform::warn.
#pragma push_macro("warn")
#undef warn
#include "gemflash/front/nvme/controller.hh"
#pragma pop_macro("warn")

namespace gem5
{

/** Plugs the NVMe controller into gem5's PCI bus and memory. */
class NvmeSsd : public flash::PciFunction,
                private gemflash::NvmePlatform,
                private FlashTimeline::Member
{
  public:
    PARAMS(NvmeSsd);
    explicit NvmeSsd(const Params &p);

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void regStats() override;
    void preDumpStats() override;
    void resetStats() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;
    void loadState(CheckpointIn &cp) override;

  private:
    void park() override { nvme.stopFetching(); }
    bool quiet() const override { return nvme.idle() && inFlight == 0; }
    void unpark() override { nvme.resumeFetching(); }

    Tick readConfig(PacketPtr packet) override;
    Tick writeConfig(PacketPtr packet) override;
    Tick readDevice(PacketPtr packet) override;
    Tick writeDevice(PacketPtr packet) override;
    void writeHeader(Addr offset, uint8_t byte);
    uint8_t *header() { return reinterpret_cast<uint8_t *>(&configuration()); }

    void dmaRead(uint64_t address, uint32_t bytes, uint8_t *into,
                 uint32_t token) override;
    void dmaWrite(uint64_t address, uint32_t bytes, const uint8_t *from,
                  uint32_t token) override;
    void sendMsi(uint64_t address, uint32_t data) override;
    void postIntx() override { intrPost(); }
    void clearIntx() override { intrClear(); }
    void(warn)(const std::string &text) override;

    void transfer(bool write, Addr address, uint32_t bytes, uint8_t *data,
                  uint32_t token);
    void writePartOfLine(Addr target, uint32_t bytes, const uint8_t *data,
                         Event *done);
    bool isMemory(Addr address, uint32_t bytes) const;
    void arrived();
    gemflash::Readings readings();

    FlashTimeline &timeline() const { return drivePort.part().timeline(); }
    template <class Work> void enter(Work &&work) const
    {
        timeline().enter(*this, [&work](gemflash::EventQueue &) { work(); });
    }

    /** Mutable because one visit() both saves and loads. */
    mutable gemflash::NvmeController nvme;
    flash::UsingPort<FlashController> drivePort;
    std::optional<gemflash::RequestLog> requestLog;
    flash::MsiPort msiPort;
    flash::DebugLog log;
    flash::StatMirror mirror;
    /** Transfers and interrupts that are in gem5's memory system. */
    size_t inFlight = 0;
};

} // namespace gem5
