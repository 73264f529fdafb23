#include "gemflash/channel/bench/onfi_port.hh"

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

} // namespace

OnfiPort::OnfiPort(Channel &driven)
    : wires(driven), executor(driven, wires, given)
{}

Time
OnfiPort::readyAt() const
{
    Time latest = 0;
    for (uint32_t lun = 0; lun < wires.lunsPerWay(); ++lun) {
        latest = std::max(latest, wires.dieAt(lun).array().readyAt());
    }
    return latest;
}

/** Passes on an outcome. After a refusal, the command's rest is ignored. */
Violation
OnfiPort::dropIfRefused(Violation violation)
{
    if (violation != Violation::None) {
        wires.flush();
        given.phase = Phase::Dropping;
        dropped = violation;
        refuser = wires.dieIndex();
    }
    return violation;
}

Violation
OnfiPort::refuse(Violation violation)
{
    return dropIfRefused(executor.refuse(violation));
}

/**
 * Some other cycle has come before an address was complete. That is legal only
 * for 00h with no address, and for 85h with only a column.
 */
Violation
OnfiPort::endShortAddress()
{
    if (given.phase != Phase::Address) {
        return Violation::None;
    }
    const Bus &bus = wires.bus;
    if (given.opener == opcode::Read && given.addressBytes.empty()) {
        // After a status read, this turns the wires back to data.
        given.phase = Phase::Idle;
        wires.dataAt = wires.heldUntil() + bus.timing.tWHR;
        wires.flush();
        return Violation::None;
    }
    if (given.opener == opcode::ChangeWriteColumn && !given.slc &&
        given.addressBytes.size() == bus.format.columnCycles) {
        given.phase = Phase::Idle;
        wires.dataAt = wires.heldUntil() + bus.timing.tCCS;
        wires.flush();
        return dropIfRefused(wires.die().commands().changeWriteColumn(
            given.field(0, bus.format.columnCycles)));
    }
    return refuse(Violation::Sequence);
}

Violation
OnfiPort::close()
{
    Violation broken = endShortAddress();
    if (given.phase != Phase::Idle && given.phase != Phase::Dropping) {
        broken = refuse(Violation::Sequence);
    }
    given.phase = Phase::Idle;
    return broken;
}

Violation
OnfiPort::enable(uint32_t way)
{
    const Violation broken =
        way == wires.enabledWay() ? Violation::None : close();
    wires.enable(way);
    return broken;
}

Violation
OnfiPort::command(uint8_t code)
{
    // 31h ends a read that has an address, and is a whole command otherwise.
    const bool endsRead =
        code == opcode::ReadCache && given.opener == opcode::Read &&
        (given.phase == Phase::Confirm || given.phase == Phase::Dropping);
    return confirms(code) || endsRead ? confirm(code) : open(code);
}

Violation
OnfiPort::confirm(uint8_t code)
{
    endShortAddress();
    wires.hold(true, code);
    wires.flush();
    const Violation broken = given.phase == Phase::Dropping
                                 ? dropped
                                 : dropIfRefused(executor.confirmed(code));
    given.phase = Phase::Idle;
    return broken;
}

Violation
OnfiPort::open(uint8_t code)
{
    const bool prefixed =
        given.phase == Phase::Prefixed &&
        (code == opcode::Program || code == opcode::ChangeWriteColumn);
    Violation interrupted = Violation::None;
    if (code == opcode::Reset) {
        // Only a reset may cut another command short.
        wires.flush();
    } else if (!prefixed) {
        interrupted = close();
    }
    wires.hold(true, code);
    wires.forStatus = code == opcode::Status || code == opcode::StatusEnhanced;
    given.slc = prefixed;
    given.began = wires.heldFrom();
    given.opener = code;
    given.addressBytes.clear();
    given.at = {};
    const Violation broken = dropIfRefused(executor.opened());
    if (given.phase == Phase::Dropping && code == opcode::ReadCache) {
        // Nothing of a lone 31h is left to drop.
        given.phase = Phase::Idle;
    }
    return interrupted != Violation::None ? interrupted : broken;
}

Violation
OnfiPort::selectAddressedDie()
{
    const uint64_t lun = given.decodeAddress(wires.bus.format, wires.lun());
    if (lun >= wires.lunsPerWay()) {
        return Violation::BadAddress;
    }
    wires.selectLun(lun);
    if (given.opener == opcode::Erase) {
        // An erase ignores the page bits.
        given.at.page = 0;
    }
    return wires.die().cells().holds(given.at) ? Violation::None
                                               : Violation::BadAddress;
}

Violation
OnfiPort::address(uint8_t byte)
{
    wires.hold(false, byte);
    if (given.phase == Phase::Dropping) {
        wires.flush();
        return dropped;
    }
    if (given.phase != Phase::Address) {
        return refuse(Violation::Sequence);
    }
    given.addressBytes.push_back(byte);
    if (given.addressBytes.size() < given.addressCycles(wires.bus.format)) {
        return Violation::None;
    }
    const Violation broken = selectAddressedDie();
    wires.flush();
    return broken != Violation::None ? refuse(broken)
                                     : dropIfRefused(executor.addressed());
}

Violation
OnfiPort::write(const PageBytes &data)
{
    endShortAddress();
    wires.burst(Direction::In, data.size());
    switch (given.phase) {
        case Phase::Dropping:
            return dropped;
        case Phase::FeatureData:
            return dropIfRefused(executor.setFeature(data));
        case Phase::Idle:
            return dropIfRefused(executor.dataIn(data));
        default:
            return refuse(Violation::Sequence);
    }
}

Violation
OnfiPort::read(PageBytes &data)
{
    std::fill(data.begin(), data.end(), 0xFF);
    endShortAddress();
    if (given.phase == Phase::Idle && executor.showsStatus()) {
        wires.readStatus(data, executor.statusPlane());
        return Violation::None;
    }
    const Violation broken = given.phase == Phase::Dropping ? dropped
                             : given.phase == Phase::Idle
                                 ? dropIfRefused(executor.dataOut(data))
                                 : refuse(Violation::Sequence);
    given.phase = Phase::Idle;
    wires.burst(Direction::Out, data.size());
    return broken;
}

} // namespace gemflash
