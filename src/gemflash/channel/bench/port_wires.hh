#pragma once

#include "gemflash/channel/channel.hh"

namespace gemflash
{

/**
 * Puts an OnfiPort's cycles on the bus, at the times that the protocol allows.
 * It has a clock of its own, which runs ahead of the event queue, and it knows
 * which die the cycles reach.
 */
class PortWires
{
  public:
    explicit PortWires(Channel &driven);

    /** The end of the last cycle or wait. */
    Time now() const { return _now; }
    void waitUntil(Time time) { _now = std::max(_now, time); }

    uint32_t enabledWay() const { return way; }
    void enable(uint32_t toWay) { way = toWay; }
    uint32_t lunsPerWay() const { return channel.settings().dies; }
    /** The die that was last addressed in the enabled way. */
    uint32_t lun() const { return luns[way]; }
    void selectLun(uint32_t toLun) { luns[way] = toLun; }
    uint32_t dieIndex() const { return way * lunsPerWay() + lun(); }
    Die &die() const { return channel.die(dieIndex()); }
    Die &dieAt(uint32_t atLun) const
    {
        return channel.die(way * lunsPerWay() + atLun);
    }

    /**
     * Takes the time of a command or address cycle, but holds it back from the
     * bus, since only the whole address tells which die it is counted on.
     */
    void hold(bool isCommand, uint8_t value);
    /** When the first of the held cycles began, and when the last ended. */
    Time heldFrom() const { return held.front().start; }
    Time heldUntil() const { return held.back().start + bus.timing.cycle; }
    /** Counts and traces the held cycles, on the die that is selected. */
    void flush();
    /** Flushes, and selects the die on the bus from now(). */
    void takeBus();
    /** Returns when a command takes effect: tWB after its last cycle. */
    Time waitForWB();

    void burst(Direction direction, uint32_t bytes);
    /** Fills `bytes` with the status of the die, or of one plane. */
    void readStatus(PageBytes &bytes, uint32_t plane);

    Bus &bus;
    /** The protocol lets no data move before this time. */
    Time dataAt = 0;
    /** The present command is a status read, and its time counts as that. */
    bool forStatus = false;

  private:
    struct Cycle
    {
        Time start;
        bool isCommand;
        uint8_t value;
    };

    Channel &channel;
    uint32_t way = 0;
    /** For each way. */
    std::vector<uint32_t> luns;
    Time _now = 0;
    std::vector<Cycle> held;
};

} // namespace gemflash
