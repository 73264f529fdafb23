// The bus cycles of each step of a chain.

#include "gemflash/channel/sequencer.hh"

namespace gemflash
{
namespace
{

void
expectAccepted(Violation violation)
{
    GEMFLASH_CHECK(violation == Violation::None);
}

} // namespace

Need
Sequencer::command(Chain &chain)
{
    const Time start = bus.cursor();
    Need need;
    switch (chain.step) {
        case Step::Sense:
            need = sense(chain);
            break;
        case Step::Shift:
            need = shift(chain);
            break;
        case Step::Rewrite:
            need = rewrite(chain);
            break;
        case Step::Erase:
            need = erase(chain);
            break;
        case Step::Suspend:
            need = suspend(chain);
            break;
        default:
            need = resume(chain);
    }
    chain.batch.busTime += bus.cursor() - start;
    return need;
}

Need
Sequencer::openBurst(Chain &chain)
{
    const Time start = bus.cursor();
    if (chain.step == Step::Unload) {
        Transaction &read = *chain.current;
        const Need need = openUnload(chain);
        read.busTime += bus.cursor() - start;
        return need;
    }
    const Need need = openLoad(chain);
    chain.batch.busTime += bus.cursor() - start;
    return need;
}

/** Keeps the bus through tDBSY, which is too short to be of use to others. */
void
Sequencer::shortBusy()
{
    const Time readyAt =
        trusted ? bus.cursor() + die.shortBusyTime() : die.readyAt();
    bus.showBusy(readyAt);
    bus.waitUntil(readyAt);
}

Need
Sequencer::await(Chain &chain, Step then, Time readyAt)
{
    bus.showBusy(readyAt, chain.plane);
    chain.batch.arrayTime += readyAt - bus.cursor();
    chain.step = then;
    return {Need::Kind::Ready, readyAt};
}

Need
Sequencer::await(Chain &chain, Step then)
{
    return await(chain, then, die.readyAt(chain.plane));
}

Need
Sequencer::awaitResult(Chain &chain)
{
    for (Transaction &write : chain.batch) {
        write.failed = die.failedIn(write.at.plane);
    }
    bus.stats.multiPlane += chain.batch.several();
    return await(chain, Step::Check);
}

Violation
Sequencer::sendReads(const Transaction *first, const Transaction *end,
                     ReadMode last)
{
    bus.stats.multiPlane += first->sibling != end;
    for (const Transaction *read = first;; read = read->sibling) {
        const PageAddress at =
            last == ReadMode::Copyback ? read->source : read->at;
        const ReadMode mode = read->sibling != end ? ReadMode::Queue : last;
        bus.commandAt(opcode::Read, read->column, at, uint8_t(mode),
                      bus.timing.tWB);
        const Violation broken =
            die.read(bus.cursor(), at, read->column, mode);
        if (broken != Violation::None || read->sibling == end) {
            return broken;
        }
        shortBusy();
    }
}

Need
Sequencer::senseTrusted(Chain &chain)
{
    const Transaction *read = chain.batch.first;
    const bool partial = queue.partial(*read);
    Time length = 0;
    uint32_t pages = 1;
    for (; read->sibling; read = read->sibling, ++pages) {
        bus.stats.multiPlane += pages == 1;
        bus.commandAt(opcode::Read, read->column, read->at, opcode::ReadQueue,
                      bus.timing.tWB);
        length = std::max(length, die.sensePage(read->at, false, read->slc));
        shortBusy();
    }
    bus.commandAt(opcode::Read, read->column, read->at,
                  partial ? opcode::ReadPartial : opcode::ReadGo,
                  bus.timing.tWB);
    length = std::max(length, die.sensePage(read->at, partial, read->slc));
    return await(chain, Step::Unload,
                 die.readTrusted(bus.cursor(), length, pages, chain.plane));
}

/** The die takes this even while its other planes read on their own. */
void
Sequencer::setRetryLevel(const Chain &chain)
{
    constexpr uint32_t FeatureBytes = 4;
    retryLevel = chain.batch.first->retry;
    bus.command(opcode::SetLunFeatures);
    bus.address(chain.target.lun, 1);
    bus.address(ReadRetryFeature, 1);
    bus.wait(bus.timing.tADL);
    bus.preamble(Direction::In);
    bus.data(Direction::In, FeatureBytes, bus.timing.burst(FeatureBytes));
    bus.wait(bus.timing.tWB);
    bus.showBusy(bus.cursor() + die.settings().t_feat, chain.plane);
    bus.wait(die.settings().t_feat);
    die.feature(ReadRetryFeature) = {retryLevel};
}

Need
Sequencer::sense(Chain &chain)
{
    const Transaction *first = chain.batch.first;
    if (first->retry != retryLevel) {
        setRetryLevel(chain);
    }
    if (first->kind == Transaction::Kind::Read) {
        if (trusted) {
            return senseTrusted(chain);
        }
        const Violation broken = sendReads(
            first, nullptr,
            queue.partial(*first) ? ReadMode::Partial : ReadMode::Go);
        return broken == Violation::None ? await(chain, Step::Unload)
                                         : abandon(chain, broken);
    }
    // A copyback's sources share a command only where their pages agree.
    const Transaction *from = chain.current;
    Transaction *to = from->sibling;
    while (to && to->source.page == from->source.page) {
        to = to->sibling;
    }
    const Violation broken = sendReads(from, to, ReadMode::Copyback);
    if (broken != Violation::None) {
        return abandon(chain, broken);
    }
    chain.current = to;
    return await(chain, to ? Step::Sense : Step::Rewrite);
}

Need
Sequencer::shift(Chain &chain)
{
    if (chain.other.empty()) {
        bus.confirm(opcode::ReadCacheEnd);
        expectAccepted(die.readCacheEnd(bus.cursor()));
    } else {
        ++bus.stats.cacheReads;
        expectAccepted(sendReads(chain.other.first, nullptr, ReadMode::Cache));
    }
    chain.cached = true;
    return await(chain, Step::Unload);
}

Need
Sequencer::openUnload(Chain &chain)
{
    const Transaction &read = *chain.current;
    const uint32_t column = read.column + chain.moved;
    const Violation broken =
        trusted ? Violation::None
        : uint64_t(read.column) + read.bytes > die.settings().page_size
            ? die.refuse(Violation::BadAddress, read.at)
            : die.selectOutput(bus.cursor(), read.at.plane, column);
    if (broken != Violation::None) {
        return abandon(chain, broken);
    }
    bus.commandAt(opcode::SelectOutput, column, read.at, opcode::ColumnGo,
                  bus.timing.tCCS + bus.timing.readPreamble);
    return {Need::Kind::Burst, read.bytes - chain.moved};
}

Need
Sequencer::openLoad(Chain &chain)
{
    const Transaction &write = *chain.current;
    const PageAddress at{write.at.plane, write.at.block,
                         write.at.page + chain.round};
    const uint32_t column = write.column + chain.moved;
    const BusTiming &timing = bus.timing;
    if (chain.moved > 0) {
        if (!trusted) {
            expectAccepted(die.changeWriteColumn(column));
        }
        bus.commandAt(opcode::ChangeWriteColumn, column, at,
                      std::max(timing.tCCS, timing.tADL) +
                          timing.writePreamble);
        return {Need::Kind::Burst, write.bytes - chain.moved};
    }
    const Violation broken =
        trusted ? Violation::None
        : uint64_t(column) + write.bytes > die.settings().page_size
            ? die.refuse(Violation::BadAddress, at)
            : die.openProgram(bus.cursor(), at, column, false, write.slc);
    if (write.slc) {
        bus.command(opcode::SlcPrefix);
    }
    if (broken != Violation::None) {
        bus.commandAt(opcode::Program, column, at);
        return abandon(chain, broken);
    }
    bus.commandAt(opcode::Program, column, at,
                  timing.tADL + timing.writePreamble);
    return {Need::Kind::Burst, write.bytes};
}

void
Sequencer::copyData(const Chain &chain, const Burst &burst)
{
    const Transaction &moving = *chain.current;
    uint8_t *data = moving.data;
    if (data) {
        const CellArray &cells = die.cells();
        data += cells.kept(size_t(chain.round) * moving.bytes) +
                cells.kept(moving.column + chain.moved) -
                cells.kept(moving.column);
    }
    expectAccepted(chain.step == Step::Unload
                       ? die.dataOut(burst.start, burst.bytes, data)
                       : die.dataIn(burst.bytes, data));
}

inline void
Sequencer::moveData(Chain &chain, Direction direction, const Burst &burst,
                    Time now)
{
    bus.data(direction, burst.bytes, burst.length);
    if (!trusted) {
        copyData(chain, burst);
    }
    chain.current->busTime += now - burst.start;
}

void
Sequencer::burstPaused(Chain &chain, const Burst &burst, Time now)
{
    moveData(chain, chain.direction(), burst, now);
    chain.moved += burst.bytes;
}

Need
Sequencer::unloaded(Chain &chain, const Burst &burst, Time now)
{
    moveData(chain, Direction::Out, burst, now);
    return afterUnload(chain, now);
}

Need
Sequencer::loaded(Chain &chain, const Burst &burst, Time now)
{
    moveData(chain, Direction::In, burst, now);
    chain.moved = 0;
    ProgramMode mode = turnPage(chain);
    if (mode == ProgramMode::Go && !trusted && programFollows(chain, now)) {
        chain.cached = true;
        mode = ProgramMode::Cache;
    }
    bus.confirm(uint8_t(mode));
    if (!trusted) {
        const Violation broken = die.confirmProgram(bus.cursor(), mode);
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        bus.stats.cachePrograms += chain.cached;
    }
    if (mode == ProgramMode::Queue || mode == ProgramMode::Latch) {
        shortBusy();
        chain.batch.busTime += bus.cursor() - now;
        return {Need::Kind::Bus};
    }
    chain.batch.busTime += bus.cursor() - now;
    return trusted
               ? await(chain, Step::Check, programTrusted(chain, bus.cursor()))
               : awaitResult(chain);
}

Time
Sequencer::programTrusted(Chain &chain, Time now)
{
    const Transaction &first = *chain.batch.first;
    const uint32_t pages = chain.round;
    Die &target = die;
    uint32_t width = 0;
    uint64_t failedPlanes = 0;
    for (Transaction &write : chain.batch) {
        ++width;
        if (!target.programWordLine(now, write.at, pages, write.slc)) {
            write.failed = true;
            failedPlanes |= uint64_t(1) << write.at.plane;
        }
    }
    bus.stats.multiPlane += width > 1;
    return target.programTrusted(now, first.at.page, width, first.slc,
                                 failedPlanes);
}

Need
Sequencer::rewrite(Chain &chain)
{
    for (const Transaction &copy : chain.batch) {
        const bool last = !copy.sibling;
        const ProgramMode mode = last ? ProgramMode::Go : ProgramMode::Queue;
        Violation broken =
            copy.source.plane != copy.at.plane
                ? die.refuse(Violation::PlaneRule, copy.at)
            : wordLinePages > 1
                ? die.refuse(Violation::Unsupported, copy.at)
                : die.openProgram(bus.cursor(), copy.at, 0, true, copy.slc);
        if (copy.slc) {
            bus.command(opcode::SlcPrefix);
        }
        bus.commandAt(opcode::ChangeWriteColumn, 0, copy.at);
        bus.confirm(uint8_t(mode));
        if (broken == Violation::None) {
            broken = die.confirmProgram(bus.cursor(), mode);
        }
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        ++bus.stats.copybacks;
        if (!last) {
            shortBusy();
        }
    }
    return awaitResult(chain);
}

Need
Sequencer::erase(Chain &chain)
{
    for (const Transaction &block : chain.batch) {
        const bool last = !block.sibling;
        bus.command(opcode::Erase);
        bus.row(block.at);
        bus.confirm(last ? opcode::EraseGo : opcode::EraseQueue);
        const Violation broken = die.erase(bus.cursor(), block.at, !last);
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        if (!last) {
            shortBusy();
        }
    }
    return awaitResult(chain);
}

Need
Sequencer::suspend(Chain &chain)
{
    bus.command(opcode::Suspend);
    bus.row(chain.batch.first->at);
    bus.wait(bus.timing.tWB);
    expectAccepted(die.suspend(bus.cursor()));
    bus.showBusy(die.readyAt());
    chain.step = Step::Check;
    return {Need::Kind::Ready, die.readyAt()};
}

Need
Sequencer::resume(Chain &chain)
{
    GEMFLASH_CHECK(chain.step == Step::Resume);
    bus.command(opcode::Resume);
    bus.row(chain.batch.first->at);
    bus.wait(bus.timing.tWB);
    expectAccepted(die.resume(bus.cursor()));
    bus.showBusy(die.readyAt());
    parkedReads = 0;
    chain.step = Step::Check;
    return {Need::Kind::Ready, die.readyAt()};
}

} // namespace gemflash
