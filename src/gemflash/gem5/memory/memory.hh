#pragma once

#include <deque>
#include <optional>

#include "gemflash/front/memory/byte_ssd.hh"
#include "gemflash/gem5/parts/controller.hh"
#include "mem/abstract_mem.hh"
#include "params/FlashMemory.hh"

namespace gem5
{

/** A byte-addressable SSD. gem5 holds its bytes, and the model times them. */
class FlashMemory : public memory::AbstractMemory, private gemflash::ByteClient
{
  public:
    PARAMS(FlashMemory);
    explicit FlashMemory(const Params &p);

    flash::NamedValues readings() const;
    /** Starts to write the dirty pages to flash. */
    void persist();

    Port &getPort(const std::string &name, PortID index) override;
    void init() override;
    void regStats() override;
    void resetStats() override;
    void preDumpStats() override;
    DrainState drain() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

  private:
    class MemoryPort : public ResponsePort
    {
      public:
        explicit MemoryPort(FlashMemory &owner)
            : ResponsePort(owner.name() + ".port"), owner(owner)
        {}

      private:
        AddrRangeList getAddrRanges() const override;
        Tick recvAtomic(PacketPtr packet) override;
        void recvFunctional(PacketPtr packet) override;
        bool recvTimingReq(PacketPtr packet) override;
        void recvRespRetry() override;

        FlashMemory &owner;
    };

    FlashTimeline &timeline() const { return drivePort.part().timeline(); }
    gemflash::ByteAccess describe(PacketPtr packet);
    Tick serveAtOnce(PacketPtr packet);
    bool accept(PacketPtr packet);
    void answered(uint64_t cookie, bool succeeded) override;
    bool full() const;
    void wake();
    void respond();
    bool quiet();

    MemoryPort port;
    flash::UsingPort<FlashController> drivePort;
    flash::DebugLog log;
    flash::StatMirror mirror;
    /** Mutable as one visit() both saves and loads. */
    mutable std::optional<gemflash::ByteSsd> ssd;
    EventFunctionWrapper respondEvent;
    /** Waits, in a drain, for gem5's clock to reach the model's. */
    EventFunctionWrapper catchUpEvent;

    uint64_t lastCookie = 0;
    /** The packets in the model, by cookie. Null if no response is wanted. */
    std::map<uint64_t, PacketPtr> inDevice;
    std::deque<PacketPtr> responses;
    /**
     * A finished packet that needs no response. It is freed later, because its
     * sender may still look at it after handing it over.
     */
    std::unique_ptr<Packet> spent;
    bool owesRetry = false;
    bool awaitsRetry = false;
};

} // namespace gem5
