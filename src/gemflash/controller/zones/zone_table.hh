#pragma once

#include "gemflash/controller/request.hh"
#include "gemflash/ftl/zone_store.hh"

namespace gemflash
{

/** With the numbers that NVMe gives them. */
enum class ZoneState : uint8_t
{
    Empty = 0x1,
    ImplicitlyOpen = 0x2,
    ExplicitlyOpen = 0x3,
    Closed = 0x4,
    ReadOnly = 0xD,
    Full = 0xE,
    Offline = 0xF
};

/**
 * Each zone's state and write pointer, by the rules of the Zoned Namespace
 * Command Set. A call that is refused changes nothing.
 */
class ZoneTable
{
  public:
    struct Zone
    {
        bool isOpen() const
        {
            return state == ZoneState::ImplicitlyOpen ||
                   state == ZoneState::ExplicitlyOpen;
        }
        bool isActive() const
        {
            return isOpen() || state == ZoneState::Closed;
        }
        bool hasFailed() const
        {
            return state == ZoneState::ReadOnly || state == ZoneState::Offline;
        }
        void visit(Archive &archive) { archive(state, written); }

        ZoneState state = ZoneState::Empty;
        /** In sectors. Unless the zone is full, its pointer follows them. */
        uint64_t written = 0;
    };

    explicit ZoneTable(const ZoneLayout &shape)
        : layout(shape), zones(shape.count)
    {}

    const Zone &operator[](uint32_t id) const { return zones[id]; }
    /** In sectors from the zone's start. */
    uint64_t pointerOf(uint32_t id) const
    {
        return zones[id].state == ZoneState::Full ? layout.capacity
                                                  : zones[id].written;
    }

    void startFull();
    Outcome write(uint32_t id, uint64_t offset, uint64_t sectors);
    Outcome manage(uint32_t id, Op action);
    /** Its flash has failed. It stays readable if it holds anything. */
    void fail(uint32_t id);
    void visit(Archive &archive);

    const ZoneLayout layout;
    /** Zones that were closed to keep within the limit on open ones. */
    uint64_t closedForRoom = 0;

  private:
    Outcome open(uint32_t id, ZoneState how);
    void change(uint32_t id, ZoneState state);

    std::vector<Zone> zones;
    /** Oldest first. */
    std::vector<uint32_t> implicitlyOpen;
    uint32_t openZones = 0;
    uint32_t activeZones = 0;
};

} // namespace gemflash
