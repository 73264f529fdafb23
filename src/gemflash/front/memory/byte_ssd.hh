#pragma once

#include <deque>

#include "gemflash/core/event_queue.hh"
#include "gemflash/core/histogram.hh"
#include "gemflash/core/settings.hh"
#include "gemflash/front/page_cache.hh"

namespace gemflash
{

struct ByteSsdSettings : SettingGroup
{
    using SettingGroup::SettingGroup;

#include "gemflash/front/memory/settings.def"
};

/** A load, a store, both at once, or a message that touches no data. */
struct ByteAccess
{
    uint64_t offset;
    uint64_t bytes;
    bool reads;
    bool writes;
    /** Passed back to the client in answered(). */
    uint64_t cookie;
};

class ByteClient
{
  public:
    virtual ~ByteClient() = default;
    /** If the drive failed to read the page, `succeeded` is false. */
    virtual void answered(uint64_t cookie, bool succeeded) = 0;
};

/**
 * A drive that is addressed by the byte, as over CXL: a link, then a cache of
 * pages in DRAM, then a block device. It models only time, and holds no data.
 */
class ByteSsd : private Process
{
  public:
    /** Exposes the drive's first `bytes` as memory. */
    ByteSsd(const ByteSsdSettings &given, uint64_t bytes, BlockDevice &drive,
            EventQueue &events, ByteClient &owner);

    /** The access reaches the link after `delay`. */
    void submit(const ByteAccess &access, Time delay);
    /** Starts to write every dirty page, and then to flush the drive. */
    void persist();
    /** Whether no access, prefetch or write-back is under way. */
    bool idle() const { return outstanding == 0 && tasks.idle(); }

    Readings readings() const;
    void resetStats();
    void setLog(Log *to) { log = cache.log = to; }
    /** Call it only while idle. Load only into a new ByteSsd. */
    void visit(Archive &archive);

    const ByteSsdSettings settings;
    Tasks tasks;

    struct Stats : StatGroup
    {
        Counter reads{this, "reads", "Accesses that read"};
        Counter writes{this, "writes", "Accesses that wrote"};
        Counter failed{this, "failed", "Accesses whose page was unreadable"};
        Counter retries{this, "retries", "Accesses refused by a full queue"};
    } stats;

  private:
    /**
     * The parts of an access's trip. Each is a FIFO queue, so accesses that
     * arrive at the same time keep their order.
     */
    enum Leg : uint8_t
    {
        ToDevice,
        InDram,
        ToHost,
        Legs
    };

    struct Flight : ByteAccess
    {
        Time submitted;
        bool succeeded;
    };

    void travel(Leg leg, const Flight &flight, Time arrival);
    Time crossLink(Time &freeAt, Time start, uint64_t bytes) const;
    void handle(uint8_t leg, uint32_t) override;
    void lookUp(Flight flight);
    void finish(const Flight &flight);

    BlockDevice &device;
    ByteClient &client;
    const uint64_t pages;
    PageCache cache;
    std::array<std::deque<Flight>, Legs> flights;
    Time toDeviceFreeAt = 0;
    Time toHostFreeAt = 0;
    uint64_t outstanding = 0;
    Histogram latency;
    Log *log = nullptr;
};

} // namespace gemflash
