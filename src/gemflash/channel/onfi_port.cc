#include "gemflash/channel/onfi_port.hh"

#include <utility>

namespace gemflash
{
namespace
{

/** Whether the opcode ends a command that another began. */
bool
confirms(uint8_t code)
{
    using namespace opcode;
    constexpr std::array Seconds{ProgramGo,    ProgramQueue, ProgramCache,
                                 ProgramLatch, ReadPartial,  ReadGo,
                                 ReadQueue,    ReadCopyback, EraseGo,
                                 EraseQueue,   ColumnGo};
    return std::find(Seconds.begin(), Seconds.end(), code) != Seconds.end();
}

Violation
firstOf(Violation earlier, Violation later)
{
    return earlier != Violation::None ? earlier : later;
}

} // namespace

OnfiPort::OnfiPort(Channel &driven)
    : channel(driven), bus(driven.wires()), luns(driven.settings().dies),
      ways(driven.settings().ways), reading(driven.dieCount())
{}

Time
OnfiPort::readyAt() const
{
    Time latest = 0;
    for (uint32_t lun = 0; lun < luns; ++lun) {
        latest = std::max(latest, channel.die(enabled * luns + lun).readyAt());
    }
    return latest;
}

void
OnfiPort::hold(bool isCommand, uint8_t value)
{
    waitUntil(bus.cursor());
    held.push_back({_now, isCommand, value});
    _now += bus.timing.cycle;
}

void
OnfiPort::emit()
{
    for (const Cycle &cycle : held) {
        bus.select(cycle.start, {&die(), enabled, way().lun});
        if (opener == opcode::Status || opener == opcode::StatusEnhanced) {
            bus.forStatus();
        }
        if (cycle.isCommand) {
            bus.command(cycle.value);
        } else {
            bus.address(cycle.value, 1);
        }
    }
    held.clear();
}

void
OnfiPort::takeWires()
{
    emit();
    bus.select(_now, {&die(), enabled, way().lun});
}

void
OnfiPort::burst(Direction direction, uint32_t bytes)
{
    takeWires();
    bus.waitUntil(dataAt);
    bus.preamble(direction);
    const Time length = bus.timing.burst(bytes);
    _now = bus.cursor() + length + bus.postamble(direction);
    bus.data(direction, bytes, length);
}

Violation
OnfiPort::judged(Violation violation)
{
    if (violation != Violation::None) {
        emit();
        phase = Phase::Dropping;
        dropped = violation;
        refuser = dieIndex();
    }
    return violation;
}

Violation
OnfiPort::refuse(Violation violation)
{
    return judged(die().refuse(violation, at));
}

/** Two commands are whole with less than a full address. */
Violation
OnfiPort::endAddress()
{
    if (phase != Phase::Address) {
        return Violation::None;
    }
    if (opener == opcode::Read && addressBytes.empty()) {
        // After a status read, this turns the wires back to data.
        phase = Phase::Idle;
        dataAt = held.back().start + bus.timing.cycle + bus.timing.tWHR;
        emit();
        return Violation::None;
    }
    if (opener == opcode::ChangeWriteColumn && !slc &&
        addressBytes.size() == bus.format.columnCycles) {
        phase = Phase::Idle;
        dataAt = held.back().start + bus.timing.cycle + bus.timing.tCCS;
        emit();
        return judged(
            die().changeWriteColumn(field(0, bus.format.columnCycles)));
    }
    return refuse(Violation::Sequence);
}

Violation
OnfiPort::close()
{
    Violation broken = endAddress();
    if (phase != Phase::Idle && phase != Phase::Dropping) {
        broken = refuse(Violation::Sequence);
    }
    phase = Phase::Idle;
    return broken;
}

Violation
OnfiPort::enable(uint32_t way)
{
    const Violation broken = way == enabled ? Violation::None : close();
    enabled = way;
    return broken;
}

Violation
OnfiPort::command(uint8_t code)
{
    const bool endsRead =
        code == opcode::ReadCache && opener == opcode::Read &&
        (phase == Phase::Confirm || phase == Phase::Dropping);
    if (confirms(code) || endsRead) {
        endAddress();
        hold(true, code);
        emit();
        const Violation broken =
            phase == Phase::Dropping ? dropped : judged(confirm(code));
        phase = Phase::Idle;
        return broken;
    }
    const bool prefixed =
        phase == Phase::Prefixed &&
        (code == opcode::Program || code == opcode::ChangeWriteColumn);
    Violation abandoned = Violation::None;
    if (code == opcode::Reset) {
        emit();
    } else if (!prefixed) {
        abandoned = close();
    }
    hold(true, code);
    slc = prefixed;
    began = held.front().start;
    opener = code;
    addressBytes.clear();
    at = {};
    const Violation broken = judged(open(code));
    if (phase == Phase::Dropping && code == opcode::ReadCache) {
        phase = Phase::Idle;
    }
    return firstOf(abandoned, broken);
}

Violation
OnfiPort::address(uint8_t byte)
{
    hold(false, byte);
    if (phase == Phase::Dropping) {
        emit();
        return dropped;
    }
    if (phase != Phase::Address) {
        return refuse(Violation::Sequence);
    }
    addressBytes.push_back(byte);
    if (addressBytes.size() < addressCycles()) {
        return Violation::None;
    }
    const Violation broken = decodeAddress();
    emit();
    return broken != Violation::None ? refuse(broken) : judged(addressed());
}

Violation
OnfiPort::write(const PageBytes &data)
{
    endAddress();
    burst(Direction::In, data.size());
    switch (phase) {
        case Phase::Dropping:
            return dropped;
        case Phase::FeatureData:
            return judged(setFeature(data));
        case Phase::Idle:
            return way().showsStatus
                       ? refuse(Violation::Sequence)
                       : judged(die().dataIn(data.size(), die().cells().kept(1)
                                                              ? data.data()
                                                              : nullptr));
        default:
            return refuse(Violation::Sequence);
    }
}

Violation
OnfiPort::read(PageBytes &data)
{
    std::fill(data.begin(), data.end(), 0xFF);
    endAddress();
    if (phase == Phase::Idle && way().showsStatus) {
        takeWires();
        bus.forStatus();
        bus.waitUntil(dataAt);
        for (uint8_t &byte : data) {
            byte = die().status(bus.cursor(), way().statusPlane);
            _now = bus.cursor() + bus.timing.statusByte;
            bus.statusByte(byte);
        }
        return Violation::None;
    }
    const Violation broken = phase == Phase::Dropping ? dropped
                             : phase == Phase::Idle
                                 ? judged(readPage(data))
                                 : refuse(Violation::Sequence);
    phase = Phase::Idle;
    burst(Direction::Out, data.size());
    return broken;
}

Violation
OnfiPort::readPage(PageBytes &data)
{
    const Time start = std::max({_now, bus.cursor(), dataAt});
    const Time ready = die().readyAt(die().selectedPlane());
    if (start >= ready) {
        dataAt = std::max(dataAt, ready + bus.timing.tRR);
    }
    Way &out = way();
    if (out.reply.empty()) {
        return die().dataOut(start, data.size(), data.data());
    }
    if (start < ready) {
        return refuse(Violation::Busy);
    }
    if (out.replyColumn + data.size() > out.reply.size()) {
        return refuse(Violation::BadAddress);
    }
    std::copy_n(&out.reply[out.replyColumn], data.size(), data.begin());
    out.replyColumn += data.size();
    return Violation::None;
}

} // namespace gemflash
