#include "gemflash/channel/command_issuer.hh"

namespace gemflash
{
namespace
{

void
expectAccepted(Violation violation)
{
    GEMFLASH_CHECK(violation == Violation::None);
}

Need
refusedWith(Chain &chain, Violation violation)
{
    chain.batch.first->violation = violation;
    return {Need::Kind::Abandon};
}

} // namespace

CommandIssuer::CommandIssuer(Bus &wires, Die &driven, bool trustedUser)
    : bus(wires), die(driven), _trusted(trustedUser),
      wordLinePages(driven.settings().wordLinePages())
{}

/** Keeps the bus through tDBSY, which is too short to be of use to others. */
void
CommandIssuer::waitShortBusy()
{
    const Time readyAt = _trusted ? bus.cursor() + die.array().shortBusyTime()
                                  : die.array().readyAt();
    bus.showBusy(readyAt);
    bus.waitUntil(readyAt);
}

/** Leaves the chain to wait for its array operation, with `then` to follow. */
Need
CommandIssuer::await(Chain &chain, Step then, Time readyAt)
{
    bus.showBusy(readyAt, chain.plane);
    chain.batch.arrayTime += readyAt - bus.cursor();
    chain.step = then;
    return {Need::Kind::Ready, readyAt};
}

Need
CommandIssuer::await(Chain &chain, Step then)
{
    return await(chain, then, die.array().readyAt(chain.plane));
}

/** The same for a program or erase, whose failures are known as it starts. */
Need
CommandIssuer::awaitResult(Chain &chain)
{
    for (Transaction &write : chain.batch) {
        write.failed = die.array().failedIn(write.at.plane);
    }
    bus.stats.multiPlane += chain.batch.several();
    return await(chain, Step::Check);
}

/** The same after a suspend or resume, which adds nothing to array time. */
Need
CommandIssuer::checkWhenReady(Chain &chain)
{
    const Time readyAt = die.array().readyAt();
    bus.showBusy(readyAt);
    chain.step = Step::Check;
    return {Need::Kind::Ready, readyAt};
}

/** The die accepts this even while its other planes are reading. */
void
CommandIssuer::setRetryLevel(const Chain &chain)
{
    constexpr uint32_t Bytes = sizeof(CommandDecoder::Feature);
    retryLevel = chain.batch.first->retry;
    bus.send(bus.cycles.setRetryLevel);
    bus.data(Direction::In, Bytes, bus.timing.burst(Bytes));
    bus.wait(bus.timing.tWB);
    bus.showBusy(bus.cursor() + die.settings().t_feat, chain.plane);
    bus.wait(die.settings().t_feat);
    die.commands().feature(ReadRetryFeature) = {retryLevel};
}

/** Sends one command for the reads from `first` until `end`. */
Violation
CommandIssuer::sendReads(const Transaction *first, const Transaction *end,
                         ReadMode last)
{
    bus.stats.multiPlane += first->sibling != end;
    for (const Transaction *read = first;; read = read->sibling) {
        const PageAddress at =
            last == ReadMode::Copyback ? read->source : read->at;
        const ReadMode mode = read->sibling != end ? ReadMode::Queue : last;
        bus.send(bus.cycles.sense, at, read->column, uint8_t(mode));
        const Violation broken =
            die.commands().read(bus.cursor(), at, read->column, mode);
        if (broken != Violation::None || read->sibling == end) {
            return broken;
        }
        waitShortBusy();
    }
}

Need
CommandIssuer::senseTrusted(Chain &chain, bool partial)
{
    ArrayControl &array = die.array();
    const Transaction *read = chain.batch.first;
    Time length = 0;
    uint32_t pages = 1;
    for (; read->sibling; read = read->sibling, ++pages) {
        bus.stats.multiPlane += pages == 1;
        bus.send(bus.cycles.sense, read->at, read->column, opcode::ReadQueue);
        length = std::max(length, array.sensePage(read->at, false, read->slc));
        waitShortBusy();
    }
    bus.send(bus.cycles.sense, read->at, read->column,
             partial ? opcode::ReadPartial : opcode::ReadGo);
    length = std::max(length, array.sensePage(read->at, partial, read->slc));
    return await(chain, Step::Unload,
                 array.startRead(bus.cursor(), length, pages, chain.plane));
}

/** Sources share a command only if their page numbers agree. */
Need
CommandIssuer::senseForCopyback(Chain &chain)
{
    const Transaction *from = chain.current;
    Transaction *to = from->sibling;
    while (to && to->source.page == from->source.page) {
        to = to->sibling;
    }
    const Violation broken = sendReads(from, to, ReadMode::Copyback);
    if (broken != Violation::None) {
        return refusedWith(chain, broken);
    }
    chain.current = to;
    return await(chain, to ? Step::Sense : Step::Rewrite);
}

Need
CommandIssuer::sense(Chain &chain, bool partial)
{
    const Transaction *first = chain.batch.first;
    if (!hasRetryLevel(*first)) {
        setRetryLevel(chain);
    }
    if (first->kind == Transaction::Kind::Copyback) {
        return senseForCopyback(chain);
    }
    if (_trusted) {
        return senseTrusted(chain, partial);
    }
    const Violation broken =
        sendReads(first, nullptr, partial ? ReadMode::Partial : ReadMode::Go);
    return broken == Violation::None ? await(chain, Step::Unload)
                                     : refusedWith(chain, broken);
}

Need
CommandIssuer::shift(Chain &chain)
{
    if (chain.other.empty()) {
        bus.send(bus.cycles.confirm, {}, 0, opcode::ReadCacheEnd);
        expectAccepted(die.commands().readCacheEnd(bus.cursor()));
    } else {
        ++bus.stats.cacheReads;
        expectAccepted(sendReads(chain.other.first, nullptr, ReadMode::Cache));
    }
    chain.cached = true;
    return await(chain, Step::Unload);
}

Need
CommandIssuer::openUnload(Chain &chain)
{
    const Transaction &read = *chain.current;
    const uint32_t column = read.column + chain.moved;
    if (!_trusted) {
        CommandDecoder &commands = die.commands();
        const Violation broken =
            uint64_t(read.column) + read.bytes > die.settings().page_size
                ? commands.refuse(Violation::BadAddress, read.at)
                : commands.selectOutput(bus.cursor(), read.at.plane, column);
        if (broken != Violation::None) {
            return refusedWith(chain, broken);
        }
    }
    bus.send(bus.cycles.unload, read.at, column);
    return {Need::Kind::Burst, read.bytes - chain.moved};
}

Need
CommandIssuer::openLoad(Chain &chain)
{
    const Transaction &write = *chain.current;
    const PageAddress at{write.at.plane, write.at.block,
                         write.at.page + chain.round};
    const uint32_t column = write.column + chain.moved;
    CommandDecoder &commands = die.commands();
    if (chain.moved > 0) {
        if (!_trusted) {
            expectAccepted(commands.changeWriteColumn(column));
        }
        bus.send(bus.cycles.resumeLoad, at, column);
        return {Need::Kind::Burst, write.bytes - chain.moved};
    }
    const Cycles &load = write.slc ? bus.cycles.loadSlc : bus.cycles.load;
    if (!_trusted) {
        const Violation broken =
            uint64_t(column) + write.bytes > die.settings().page_size
                ? commands.refuse(Violation::BadAddress, at)
                : commands.openProgram(bus.cursor(), at, column, false,
                                       write.slc);
        if (broken != Violation::None) {
            bus.send(load.withoutWait(), at, column);
            return refusedWith(chain, broken);
        }
    }
    bus.send(load, at, column);
    return {Need::Kind::Burst, write.bytes};
}

void
CommandIssuer::copyData(const Chain &chain, const Burst &burst)
{
    const Transaction &moving = *chain.current;
    uint8_t *data = moving.data;
    if (data) {
        // Skip the word line's earlier pages, and what moved before a pause.
        const CellArray &cells = die.cells();
        data += cells.kept(size_t(chain.round) * moving.bytes) +
                cells.kept(moving.column + chain.moved) -
                cells.kept(moving.column);
    }
    expectAccepted(chain.step == Step::Unload
                       ? die.commands().dataOut(burst.start, burst.bytes, data)
                       : die.commands().dataIn(burst.bytes, data));
}

void
CommandIssuer::moveData(Chain &chain, Direction direction, const Burst &burst,
                        Time now)
{
    bus.data(direction, burst.bytes, burst.length);
    if (!_trusted) {
        copyData(chain, burst);
    }
    chain.current->busTime += now - burst.start;
}

Need
CommandIssuer::confirmLoad(Chain &chain, ProgramMode mode, Time now)
{
    bus.send(bus.cycles.confirm, {}, 0, uint8_t(mode));
    if (!_trusted) {
        const Violation broken =
            die.commands().confirmProgram(bus.cursor(), mode);
        if (broken != Violation::None) {
            return refusedWith(chain, broken);
        }
        bus.stats.cachePrograms += chain.cached;
    }
    const bool morePages =
        mode == ProgramMode::Queue || mode == ProgramMode::Latch;
    if (morePages) {
        waitShortBusy();
    }
    chain.batch.busTime += bus.cursor() - now;
    if (morePages) {
        return {Need::Kind::Bus};
    }
    return _trusted
               ? await(chain, Step::Check, programTrusted(chain, bus.cursor()))
               : awaitResult(chain);
}

Time
CommandIssuer::programTrusted(Chain &chain, Time now)
{
    ArrayControl &array = die.array();
    const Transaction &first = *chain.batch.first;
    const uint32_t pages = chain.round;
    uint32_t planes = 0;
    uint64_t failedPlanes = 0;
    for (Transaction &write : chain.batch) {
        ++planes;
        if (!array.programWordLine(now, write.at, pages, write.slc)) {
            write.failed = true;
            failedPlanes |= uint64_t(1) << write.at.plane;
        }
    }
    bus.stats.multiPlane += planes > 1;
    return array.startProgram(now, first.at.page, planes, first.slc,
                              failedPlanes, false);
}

Need
CommandIssuer::rewrite(Chain &chain)
{
    CommandDecoder &commands = die.commands();
    for (const Transaction &copy : chain.batch) {
        const bool last = !copy.sibling;
        const ProgramMode mode = last ? ProgramMode::Go : ProgramMode::Queue;
        Violation broken =
            copy.source.plane != copy.at.plane
                ? commands.refuse(Violation::PlaneRule, copy.at)
            : wordLinePages > 1
                ? commands.refuse(Violation::Unsupported, copy.at)
                : commands.openProgram(bus.cursor(), copy.at, 0, true,
                                       copy.slc);
        bus.send(copy.slc ? bus.cycles.copybackSlc : bus.cycles.copyback,
                 copy.at);
        bus.send(bus.cycles.confirm, {}, 0, uint8_t(mode));
        if (broken == Violation::None) {
            broken = commands.confirmProgram(bus.cursor(), mode);
        }
        if (broken != Violation::None) {
            return refusedWith(chain, broken);
        }
        ++bus.stats.copybacks;
        if (!last) {
            waitShortBusy();
        }
    }
    return awaitResult(chain);
}

Need
CommandIssuer::erase(Chain &chain)
{
    for (const Transaction &block : chain.batch) {
        const bool last = !block.sibling;
        bus.send(bus.cycles.erase, block.at, 0,
                 last ? opcode::EraseGo : opcode::EraseQueue);
        const Violation broken =
            die.commands().erase(bus.cursor(), block.at, !last);
        if (broken != Violation::None) {
            return refusedWith(chain, broken);
        }
        if (!last) {
            waitShortBusy();
        }
    }
    return awaitResult(chain);
}

Need
CommandIssuer::suspend(Chain &chain)
{
    bus.send(bus.cycles.suspend, chain.batch.first->at);
    expectAccepted(die.commands().suspend(bus.cursor()));
    return checkWhenReady(chain);
}

Need
CommandIssuer::resume(Chain &chain)
{
    bus.send(bus.cycles.resume, chain.batch.first->at);
    expectAccepted(die.commands().resume(bus.cursor()));
    return checkWhenReady(chain);
}

} // namespace gemflash
