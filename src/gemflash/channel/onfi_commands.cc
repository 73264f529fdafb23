// What the cycles at an OnfiPort mean to the dies.

#include "gemflash/channel/onfi_port.hh"
#include "gemflash/channel/parameter_page.hh"

namespace gemflash
{
namespace
{

constexpr uint8_t TimingModeFeature = 0x01;
constexpr uint8_t OnfiSignatureAddress = 0x20;

bool
forOneLun(uint8_t opener)
{
    return opener == opcode::GetLunFeatures ||
           opener == opcode::SetLunFeatures;
}

} // namespace

uint32_t
OnfiPort::addressCycles() const
{
    using namespace opcode;
    switch (opener) {
        case Read:
        case SelectOutput:
        case Program:
        case ChangeWriteColumn:
            return bus.format.columnCycles + bus.format.rowCycles;
        case ChangeReadColumn:
            return bus.format.columnCycles;
        case Erase:
        case Suspend:
        case Resume:
        case StatusEnhanced:
            return bus.format.rowCycles;
        case GetLunFeatures:
        case SetLunFeatures:
            return 2;
        case ReadId:
        case ParameterPage:
        case GetFeatures:
        case SetFeatures:
            return 1;
        default:
            return 0;
    }
}

uint64_t
OnfiPort::field(size_t from, size_t cycles) const
{
    uint64_t value = 0;
    for (size_t i = 0; i < cycles; ++i) {
        value |= uint64_t(addressBytes[from + i]) << 8 * i;
    }
    return value;
}

Violation
OnfiPort::decodeAddress()
{
    const AddressFormat &format = bus.format;
    const size_t cycles = addressBytes.size();
    uint64_t lun = way().lun;
    if (opener == opcode::ChangeReadColumn) {
        column = field(0, cycles);
    } else if (forOneLun(opener)) {
        lun = addressBytes.front();
    } else if (cycles >= format.rowCycles) {
        const size_t rowStart = cycles - format.rowCycles;
        const uint64_t row = field(rowStart, format.rowCycles);
        column = field(0, rowStart);
        at = format.pageOf(row);
        lun = format.lunOf(row);
    }
    if (lun >= luns) {
        return Violation::BadAddress;
    }
    way().lun = lun;
    // An erase ignores the page bits.
    at.page = opener == opcode::Erase ? 0 : at.page;
    return die().cells().holds(at) ? Violation::None : Violation::BadAddress;
}

/** Whether the status bit was set at the command's first cycle. */
bool
OnfiPort::shows(uint8_t bit, uint32_t plane) const
{
    return die().status(began, plane) & bit;
}

/** A command takes effect tWB after its last cycle. */
Time
OnfiPort::afterWB()
{
    takeWires();
    bus.wait(bus.timing.tWB);
    return _now = bus.cursor();
}

Violation
OnfiPort::showBusy(Violation violation, uint32_t plane)
{
    if (violation == Violation::None) {
        bus.showBusy(die().readyAt(plane), plane);
    }
    return violation;
}

Violation
OnfiPort::open(uint8_t code)
{
    phase = Phase::Idle;
    Way &out = way();
    out.showsStatus = code == opcode::Status;
    if (code != opcode::Status && code != opcode::StatusEnhanced &&
        code != opcode::Read && code != opcode::ChangeReadColumn) {
        out.reply.clear();
    }
    switch (code) {
        case opcode::SlcPrefix:
            phase = Phase::Prefixed;
            return Violation::None;
        case opcode::Status:
            emit();
            out.statusPlane = NoIndex;
            dataAt = _now + bus.timing.tWHR;
            return Violation::None;
        case opcode::ReadCache:
        case opcode::ReadCacheEnd:
            afterWB();
            if (!shows(status::Ready)) {
                return refuse(Violation::Busy);
            }
            return showBusy(code == opcode::ReadCache
                                ? die().readCacheNext(_now)
                                : die().readCacheEnd(_now));
        case opcode::Reset:
            afterWB();
            for (out.lun = luns; out.lun > 0;) {
                --out.lun;
                die().reset(_now);
                takeWires();
                showBusy(Violation::None);
            }
            return Violation::None;
        default:
            phase = Phase::Address;
            return addressCycles() > 0 ? Violation::None
                                       : refuse(Violation::Unsupported);
    }
}

Violation
OnfiPort::addressed()
{
    phase = Phase::Idle;
    const DieSettings &shape = die().settings();
    switch (opener) {
        case opcode::Program:
        case opcode::ChangeWriteColumn:
            return openProgram();
        case opcode::StatusEnhanced:
            way().showsStatus = true;
            way().statusPlane = at.plane;
            dataAt = _now + bus.timing.tWHR;
            return Violation::None;
        case opcode::Suspend:
            return showBusy(die().suspend(afterWB()));
        case opcode::Resume:
            afterWB();
            return shows(status::ArrayReady) ? showBusy(die().resume(_now))
                                             : refuse(Violation::Busy);
        case opcode::ReadId:
            dataAt = _now + bus.timing.tWHR;
            if (addressBytes[0] == OnfiSignatureAddress) {
                return reply({'O', 'N', 'F', 'I'}, 0);
            }
            return addressBytes[0] == 0 ? reply(deviceId(shape, luns), 0)
                                        : refuse(Violation::BadAddress);
        case opcode::ParameterPage: {
            afterWB();
            const PageBytes page = parameterPage(shape, luns, bus);
            PageBytes copies;
            for (uint32_t i = 0; i < ParameterPageCopies; ++i) {
                copies.insert(copies.end(), page.begin(), page.end());
            }
            return addressBytes[0] == 0
                       ? reply(copies, die().pageTimes().read(0))
                       : refuse(Violation::BadAddress);
        }
        case opcode::GetFeatures:
        case opcode::GetLunFeatures:
            return getFeature();
        case opcode::SetFeatures:
        case opcode::SetLunFeatures:
            phase = Phase::FeatureData;
            dataAt = _now + bus.timing.tADL;
            return Violation::None;
        default:
            phase = Phase::Confirm;
            return Violation::None;
    }
}

Violation
OnfiPort::openProgram()
{
    const bool change = opener == opcode::ChangeWriteColumn;
    dataAt = _now + std::max(bus.timing.tADL, change ? bus.timing.tCCS : 0);
    if (!change || !die().programOpen()) {
        return die().openProgram(began, at, column, change, slc);
    }
    const PageAddress open = die().programTarget();
    return at.plane == open.plane && at.block == open.block &&
                   at.page == open.page
               ? die().changeWriteColumn(column)
               : refuse(Violation::Unsupported);
}

Violation
OnfiPort::confirm(uint8_t code)
{
    using namespace opcode;
    const auto follows = [this](uint8_t first) {
        return phase == Phase::Confirm && opener == first;
    };
    if (code == ColumnGo) {
        dataAt = _now + bus.timing.tCCS;
        return follows(ChangeReadColumn) || follows(SelectOutput)
                   ? changeReadColumn()
                   : refuse(Violation::Sequence);
    }
    afterWB();
    switch (code) {
        case ProgramGo:
        case ProgramQueue:
        case ProgramCache:
        case ProgramLatch: {
            if (phase != Phase::Idle) {
                return refuse(Violation::Sequence);
            }
            const Violation broken =
                die().confirmProgram(_now, ProgramMode(code));
            if (broken == Violation::None) {
                reading[dieIndex()] = false;
            }
            return showBusy(broken);
        }
        case EraseGo:
        case EraseQueue:
            return !follows(Erase) ? refuse(Violation::Sequence)
                   : !shows(status::ArrayReady)
                       ? refuse(Violation::Busy)
                       : showBusy(die().erase(_now, at, code == EraseQueue));
        default:
            return follows(Read) ? confirmRead(ReadMode(code))
                                 : refuse(Violation::Sequence);
    }
}

Violation
OnfiPort::confirmRead(ReadMode mode)
{
    const bool alone = die().settings().independent_planes &&
                       (mode == ReadMode::Go || mode == ReadMode::Partial);
    const uint32_t plane = alone ? at.plane : NoIndex;
    const bool overlaps = reading[dieIndex()] &&
                          (mode == ReadMode::Cache || mode == ReadMode::Queue);
    if (!shows(overlaps ? status::Ready : status::ArrayReady, plane)) {
        return refuse(Violation::Busy);
    }
    const Violation broken = die().read(_now, at, column, mode);
    if (broken == Violation::None) {
        way().reply.clear();
        reading[dieIndex()] = true;
    }
    return showBusy(broken, plane);
}

Violation
OnfiPort::changeReadColumn()
{
    Way &out = way();
    if (out.reply.empty()) {
        return die().selectOutput(
            began,
            opener == opcode::SelectOutput ? at.plane : die().selectedPlane(),
            column);
    }
    if (!shows(status::Ready)) {
        return refuse(Violation::Busy);
    }
    if (column >= out.reply.size()) {
        return refuse(Violation::BadAddress);
    }
    out.replyColumn = column;
    return Violation::None;
}

/** Makes the addressed die busy, or else all the dies of the way. */
Violation
OnfiPort::occupy(Time busy)
{
    uint32_t &lun = way().lun;
    const uint32_t selected = lun;
    const uint32_t first = forOneLun(opener) ? lun : 0;
    const uint32_t end = forOneLun(opener) ? lun + 1 : luns;
    for (lun = first; lun < end; ++lun) {
        if (!shows(status::ArrayReady)) {
            return refuse(Violation::Busy);
        }
    }
    for (lun = first; lun < end; ++lun) {
        takeWires();
        if (const Violation broken = showBusy(die().occupy(_now, busy));
            broken != Violation::None) {
            return broken;
        }
    }
    lun = selected;
    return Violation::None;
}

Violation
OnfiPort::reply(PageBytes bytes, Time busy)
{
    const Violation broken = occupy(busy);
    if (broken == Violation::None) {
        way().reply = std::move(bytes);
        way().replyColumn = 0;
    }
    return broken;
}

Violation
OnfiPort::getFeature()
{
    afterWB();
    const Die::Feature value = addressBytes.back() == TimingModeFeature
                                   ? timingModeFeature(bus.timing)
                                   : die().feature(addressBytes.back());
    return reply({value.begin(), value.end()}, die().settings().t_feat);
}

Violation
OnfiPort::setFeature(const PageBytes &data)
{
    phase = Phase::Idle;
    afterWB();
    Die::Feature value;
    if (data.size() != value.size()) {
        return refuse(Violation::Sequence);
    }
    std::copy(data.begin(), data.end(), value.begin());
    const uint8_t feature = addressBytes.back();
    // The mode follows from channel.rate, and cannot change in a run.
    if (feature == TimingModeFeature &&
        value != timingModeFeature(bus.timing)) {
        return refuse(Violation::Unsupported);
    }
    const Violation broken = occupy(die().settings().t_feat);
    for (uint32_t lun = 0; lun < luns && broken == Violation::None; ++lun) {
        if (lun == way().lun || !forOneLun(opener)) {
            channel.die(enabled * luns + lun).feature(feature) = value;
        }
    }
    return broken;
}

} // namespace gemflash
