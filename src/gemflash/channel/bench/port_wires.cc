#include "gemflash/channel/bench/port_wires.hh"

namespace gemflash
{

PortWires::PortWires(Channel &driven)
    : bus(driven.wires()), channel(driven), luns(driven.settings().ways)
{}

void
PortWires::hold(bool isCommand, uint8_t value)
{
    waitUntil(bus.cursor());
    held.push_back({_now, isCommand, value});
    _now += bus.timing.cycle;
}

void
PortWires::flush()
{
    for (const Cycle &cycle : held) {
        bus.select(cycle.start, {&die(), way, lun()});
        if (forStatus) {
            bus.forStatus();
        }
        if (cycle.isCommand) {
            bus.commandCycle(cycle.value);
        } else {
            bus.addressCycle(cycle.value);
        }
    }
    held.clear();
}

void
PortWires::takeBus()
{
    flush();
    bus.select(_now, {&die(), way, lun()});
}

Time
PortWires::waitForWB()
{
    takeBus();
    bus.wait(bus.timing.tWB);
    return _now = bus.cursor();
}

void
PortWires::burst(Direction direction, uint32_t bytes)
{
    takeBus();
    bus.waitUntil(dataAt);
    bus.wait(direction == Direction::In ? bus.timing.writePreamble
                                        : bus.timing.readPreamble);
    const Time length = bus.timing.burst(bytes);
    _now = bus.cursor() + length + bus.cycles.tail(direction).postamble;
    bus.data(direction, bytes, length);
}

void
PortWires::readStatus(PageBytes &bytes, uint32_t plane)
{
    takeBus();
    bus.forStatus();
    bus.waitUntil(dataAt);
    for (uint8_t &byte : bytes) {
        byte = die().commands().status(bus.cursor(), plane);
        _now = bus.cursor() + bus.timing.statusByte;
        bus.statusByte(byte);
    }
}

} // namespace gemflash
