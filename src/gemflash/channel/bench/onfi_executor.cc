#include "gemflash/channel/bench/onfi_executor.hh"

#include "gemflash/channel/bench/parameter_page.hh"

namespace gemflash
{
namespace
{

constexpr uint8_t TimingModeFeature = 0x01;
constexpr uint8_t OnfiSignatureAddress = 0x20;

} // namespace

OnfiExecutor::OnfiExecutor(const Channel &channel, PortWires &port,
                           OnfiCommand &given)
    : wires(port), timing(port.bus.timing), command(given),
      outputs(channel.settings().ways), reading(channel.dieCount())
{}

/** Whether the status bit was set at the command's first cycle. */
bool
OnfiExecutor::showedAtStart(uint8_t bit, uint32_t plane) const
{
    return die().status(command.began, plane) & bit;
}

/** Passes on a command's outcome, and traces the busy time of a good one. */
Violation
OnfiExecutor::showBusy(Violation violation, uint32_t plane)
{
    if (violation == Violation::None) {
        wires.bus.showBusy(wires.die().array().readyAt(plane), plane);
    }
    return violation;
}

Violation
OnfiExecutor::opened()
{
    const uint8_t code = command.opener;
    command.phase = Phase::Idle;
    Output &out = output();
    out.showsStatus = code == opcode::Status;
    // A reply outlasts status reads, and the commands that return to data.
    if (code != opcode::Status && code != opcode::StatusEnhanced &&
        code != opcode::Read && code != opcode::ChangeReadColumn) {
        out.reply.clear();
    }
    switch (code) {
        case opcode::SlcPrefix:
            command.phase = Phase::Prefixed;
            return Violation::None;
        case opcode::Status:
            wires.flush();
            out.statusPlane = NoIndex;
            wires.dataAt = wires.now() + timing.tWHR;
            return Violation::None;
        case opcode::ReadCache:
        case opcode::ReadCacheEnd: {
            const Time now = wires.waitForWB();
            if (!showedAtStart(status::Ready)) {
                return refuse(Violation::Busy);
            }
            return showBusy(code == opcode::ReadCache
                                ? die().readCacheNext(now)
                                : die().readCacheEnd(now));
        }
        case opcode::Reset:
            return resetWay();
        default:
            command.phase = Phase::Address;
            return command.addressCycles(wires.bus.format) > 0
                       ? Violation::None
                       : refuse(Violation::Unsupported);
    }
}

/** Counts down, so that the way's first die is left selected. */
Violation
OnfiExecutor::resetWay()
{
    const Time now = wires.waitForWB();
    for (uint32_t left = wires.lunsPerWay(); left > 0; --left) {
        wires.selectLun(left - 1);
        die().reset(now);
        wires.takeBus();
        showBusy(Violation::None);
    }
    return Violation::None;
}

Violation
OnfiExecutor::addressed()
{
    command.phase = Phase::Idle;
    switch (command.opener) {
        case opcode::Program:
        case opcode::ChangeWriteColumn:
            return openProgram();
        case opcode::StatusEnhanced:
            output().showsStatus = true;
            output().statusPlane = command.at.plane;
            wires.dataAt = wires.now() + timing.tWHR;
            return Violation::None;
        case opcode::Suspend:
            return showBusy(die().suspend(wires.waitForWB()));
        case opcode::Resume: {
            const Time now = wires.waitForWB();
            return showedAtStart(status::ArrayReady)
                       ? showBusy(die().resume(now))
                       : refuse(Violation::Busy);
        }
        case opcode::ReadId:
            return readId();
        case opcode::ParameterPage:
            return readParameterPage();
        case opcode::GetFeatures:
        case opcode::GetLunFeatures:
            return getFeature();
        case opcode::SetFeatures:
        case opcode::SetLunFeatures:
            command.phase = Phase::FeatureData;
            wires.dataAt = wires.now() + timing.tADL;
            return Violation::None;
        default:
            command.phase = Phase::Confirm;
            return Violation::None;
    }
}

/** 85h changes the column of an open program, or else opens a copyback. */
Violation
OnfiExecutor::openProgram()
{
    const bool change = command.opener == opcode::ChangeWriteColumn;
    const PageAddress at = command.at;
    wires.dataAt =
        wires.now() + std::max(timing.tADL, change ? timing.tCCS : 0);
    if (!change || !die().programOpen()) {
        return die().openProgram(command.began, at, command.column, change,
                                 command.slc);
    }
    const PageAddress open = die().programTarget();
    return at.plane == open.plane && at.block == open.block &&
                   at.page == open.page
               ? die().changeWriteColumn(command.column)
               : refuse(Violation::Unsupported);
}

Violation
OnfiExecutor::confirmed(uint8_t code)
{
    using namespace opcode;
    const auto follows = [this](uint8_t first) {
        return command.phase == Phase::Confirm && command.opener == first;
    };
    if (code == ColumnGo) {
        wires.dataAt = wires.now() + timing.tCCS;
        return follows(ChangeReadColumn) || follows(SelectOutput)
                   ? changeReadColumn()
                   : refuse(Violation::Sequence);
    }
    const Time now = wires.waitForWB();
    switch (code) {
        case ProgramGo:
        case ProgramQueue:
        case ProgramCache:
        case ProgramLatch:
            return command.phase == Phase::Idle
                       ? confirmProgram(ProgramMode(code))
                       : refuse(Violation::Sequence);
        case EraseGo:
        case EraseQueue:
            if (!follows(Erase)) {
                return refuse(Violation::Sequence);
            }
            if (!showedAtStart(status::ArrayReady)) {
                return refuse(Violation::Busy);
            }
            return showBusy(die().erase(now, command.at, code == EraseQueue));
        default:
            return follows(Read) ? confirmRead(ReadMode(code))
                                 : refuse(Violation::Sequence);
    }
}

Violation
OnfiExecutor::confirmProgram(ProgramMode mode)
{
    const Violation broken = die().confirmProgram(wires.now(), mode);
    if (broken == Violation::None) {
        reading[wires.dieIndex()] = false;
    }
    return showBusy(broken);
}

Violation
OnfiExecutor::confirmRead(ReadMode mode)
{
    const uint32_t plane = die().ownPlaneOf(command.at, mode);
    // A cache read may be given while the array senses the last page.
    const bool overlaps = reading[wires.dieIndex()] &&
                          (mode == ReadMode::Cache || mode == ReadMode::Queue);
    if (!showedAtStart(overlaps ? status::Ready : status::ArrayReady, plane)) {
        return refuse(Violation::Busy);
    }
    const Violation broken =
        die().read(wires.now(), command.at, command.column, mode);
    if (broken == Violation::None) {
        output().reply.clear();
        reading[wires.dieIndex()] = true;
    }
    return showBusy(broken, plane);
}

Violation
OnfiExecutor::changeReadColumn()
{
    Output &out = output();
    if (out.reply.empty()) {
        const uint32_t plane = command.opener == opcode::SelectOutput
                                   ? command.at.plane
                                   : die().selectedPlane();
        return die().selectOutput(command.began, plane, command.column);
    }
    if (!showedAtStart(status::Ready)) {
        return refuse(Violation::Busy);
    }
    if (command.column >= out.reply.size()) {
        return refuse(Violation::BadAddress);
    }
    out.replyColumn = command.column;
    return Violation::None;
}

Violation
OnfiExecutor::dataIn(const PageBytes &data)
{
    if (showsStatus()) {
        return refuse(Violation::Sequence);
    }
    const bool keepsBytes = wires.die().cells().kept(1) > 0;
    return die().dataIn(data.size(), keepsBytes ? data.data() : nullptr);
}

Violation
OnfiExecutor::dataOut(PageBytes &data)
{
    const Time start =
        std::max({wires.now(), wires.bus.cursor(), wires.dataAt});
    const Time ready = wires.die().array().readyAt(die().selectedPlane());
    if (start >= ready) {
        wires.dataAt = std::max(wires.dataAt, ready + timing.tRR);
    }
    Output &out = output();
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

/**
 * Makes the addressed die busy, or else all the dies of the way. A die that
 * refuses is left selected, so that the port can name it.
 */
Violation
OnfiExecutor::occupy(Time busy)
{
    const uint32_t selected = wires.lun();
    const uint32_t first = command.forOneLun() ? selected : 0;
    const uint32_t end = command.forOneLun() ? first + 1 : wires.lunsPerWay();
    for (uint32_t lun = first; lun < end; ++lun) {
        wires.selectLun(lun);
        if (!showedAtStart(status::ArrayReady)) {
            return refuse(Violation::Busy);
        }
    }
    for (uint32_t lun = first; lun < end; ++lun) {
        wires.selectLun(lun);
        wires.takeBus();
        const Violation broken = showBusy(die().occupy(wires.now(), busy));
        if (broken != Violation::None) {
            return broken;
        }
    }
    wires.selectLun(selected);
    return Violation::None;
}

/** Offers `bytes` for reading, once the dies have been busy for `busy`. */
Violation
OnfiExecutor::reply(PageBytes bytes, Time busy)
{
    const Violation broken = occupy(busy);
    if (broken == Violation::None) {
        output().reply = std::move(bytes);
        output().replyColumn = 0;
    }
    return broken;
}

Violation
OnfiExecutor::readId()
{
    wires.dataAt = wires.now() + timing.tWHR;
    switch (command.addressBytes[0]) {
        case 0:
            return reply(deviceId(wires.die().settings(), wires.lunsPerWay()),
                         0);
        case OnfiSignatureAddress:
            return reply({'O', 'N', 'F', 'I'}, 0);
        default:
            return refuse(Violation::BadAddress);
    }
}

Violation
OnfiExecutor::readParameterPage()
{
    wires.waitForWB();
    if (command.addressBytes[0] != 0) {
        return refuse(Violation::BadAddress);
    }
    const PageBytes page =
        parameterPage(wires.die().settings(), wires.lunsPerWay(), wires.bus);
    PageBytes copies;
    for (uint32_t i = 0; i < ParameterPageCopies; ++i) {
        copies.insert(copies.end(), page.begin(), page.end());
    }
    return reply(copies, wires.die().pageTimes().read(0));
}

Violation
OnfiExecutor::getFeature()
{
    wires.waitForWB();
    const uint8_t feature = command.addressBytes.back();
    const CommandDecoder::Feature value = feature == TimingModeFeature
                                              ? timingModeFeature(timing)
                                              : die().feature(feature);
    return reply({value.begin(), value.end()}, wires.die().settings().t_feat);
}

Violation
OnfiExecutor::setFeature(const PageBytes &data)
{
    command.phase = Phase::Idle;
    wires.waitForWB();
    CommandDecoder::Feature value;
    if (data.size() != value.size()) {
        return refuse(Violation::Sequence);
    }
    std::copy(data.begin(), data.end(), value.begin());
    const uint8_t feature = command.addressBytes.back();
    // The mode follows from channel.rate, and cannot change in a run.
    if (feature == TimingModeFeature && value != timingModeFeature(timing)) {
        return refuse(Violation::Unsupported);
    }
    const Violation broken = occupy(wires.die().settings().t_feat);
    if (broken != Violation::None) {
        return broken;
    }
    for (uint32_t lun = 0; lun < wires.lunsPerWay(); ++lun) {
        if (lun == wires.lun() || !command.forOneLun()) {
            wires.dieAt(lun).commands().feature(feature) = value;
        }
    }
    return Violation::None;
}

} // namespace gemflash
