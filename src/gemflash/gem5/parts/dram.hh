#pragma once

#include <deque>

#include "gemflash/controller/hardware/memory.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/gem5/timeline.hh"
#include "mem/port.hh"
#include "params/FlashDram.hh"
#include "sim/sim_object.hh"

namespace gem5
{

/** Turns a controller's DRAM accesses into packets for gem5's memory. */
class FlashDram : public SimObject,
                  private gemflash::Memory,
                  private FlashTimeline::Member
{
  public:
    PARAMS(FlashDram);
    explicit FlashDram(const Params &p);

    Port &getPort(const std::string &name, PortID index) override;
    void init() override;

  private:
    class MemoryPort : public RequestPort
    {
      public:
        explicit MemoryPort(FlashDram &owner)
            : RequestPort(owner.name() + ".port"), owner(owner)
        {}

      private:
        bool recvTimingResp(PacketPtr packet) override;
        void recvReqRetry() override;

        FlashDram &owner;
    };

    /** An access in progress. Its address and bytes cover the unsent part. */
    struct Access : gemflash::MemoryAccess
    {
        uint32_t id = 0;
        uint32_t unanswered = 0;
    };

    struct Owner : Packet::SenderState
    {
        explicit Owner(Access &access) : access(access) {}
        Access &access;
    };

    gemflash::Time access(gemflash::Time now,
                          const gemflash::MemoryAccess &wanted) override;
    /** A drain waits for every access, so a checkpoint has nothing to save. */
    bool quiet() const override { return outstanding == 0 && unsent.empty(); }
    void wake();
    PacketPtr nextPacket();
    void sendAll();
    void answered(PacketPtr packet);

    MemoryPort port;
    RequestorID requestor;
    EventFunctionWrapper sendEvent;
    /** What every packet reads into or writes from. */
    std::vector<uint8_t> line;
    gemflash::Pool<Access> accesses;
    std::deque<Access *> unsent;
    /** A packet that the memory refused. It is sent again on the retry. */
    PacketPtr refused = nullptr;
    /** Packets made and not yet answered. */
    uint32_t outstanding = 0;
};

} // namespace gem5
