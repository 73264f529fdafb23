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
Sequencer::issue(Chain &chain)
{
    const Time start = bus.cursor();
    if (chain.step == Step::Unload) {
        Transaction &read = *chain.batch[chain.position];
        const Need need = openUnload(chain);
        read.busTime += bus.cursor() - start;
        return need;
    }
    Need need;
    switch (chain.step) {
        case Step::Sense:
            need = sense(chain);
            break;
        case Step::Shift:
            need = shift(chain);
            break;
        case Step::Load:
            need = openLoad(chain);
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
    for (Transaction *transaction : chain.batch) {
        transaction->busTime += bus.cursor() - start;
    }
    return need;
}

/** Keeps the bus through tDBSY, which is too short to be of use to others. */
void
Sequencer::shortBusy()
{
    const Time readyAt =
        trusted ? bus.cursor() + die.settings().t_dbsy : die.readyAt();
    bus.showBusy(readyAt);
    bus.waitUntil(readyAt);
}

Need
Sequencer::await(Chain &chain, Step then)
{
    const Time readyAt = die.readyAt(chain.plane);
    bus.showBusy(readyAt, chain.plane);
    for (Transaction *transaction : chain.batch) {
        transaction->arrayTime += readyAt - bus.cursor();
    }
    chain.step = then;
    return {Need::Kind::Ready, readyAt};
}

Need
Sequencer::awaitResult(Chain &chain)
{
    for (Transaction *transaction : chain.batch) {
        transaction->failed = die.failedIn(transaction->at.plane);
    }
    context.stats.multiPlane += chain.batch.size() > 1;
    return await(chain, Step::Check);
}

Violation
Sequencer::sendReads(const Batch &batch, size_t from, size_t to, ReadMode last)
{
    context.stats.multiPlane += to - from > 1;
    for (size_t i = from;; ++i) {
        const Transaction &read = *batch[i];
        const PageAddress at =
            last == ReadMode::Copyback ? read.source : read.at;
        const ReadMode mode = i + 1 < to ? ReadMode::Queue : last;
        bus.commandAt(opcode::Read, read.column, at, uint8_t(mode),
                      bus.timing.tWB);
        const Violation broken = die.read(bus.cursor(), at, read.column, mode);
        if (broken != Violation::None || i + 1 == to) {
            return broken;
        }
        shortBusy();
    }
}

Need
Sequencer::senseTrusted(Chain &chain, bool partial)
{
    const uint32_t pages = chain.batch.size();
    const ReadMode last = partial ? ReadMode::Partial : ReadMode::Go;
    context.stats.multiPlane += pages > 1;
    Time length = 0;
    for (uint32_t i = 0;;) {
        const Transaction &read = *chain.batch[i++];
        bus.commandAt(opcode::Read, read.column, read.at,
                      uint8_t(i < pages ? ReadMode::Queue : last),
                      bus.timing.tWB);
        length = std::max(length, die.sensePage(read.at, partial, read.slc));
        if (i == pages) {
            die.readTrusted(bus.cursor(), length, pages, read.at.plane);
            return await(chain, Step::Unload);
        }
        shortBusy();
    }
}

/** The die takes this even while its other planes read on their own. */
void
Sequencer::setRetryLevel(const Chain &chain)
{
    constexpr uint32_t FeatureBytes = 4;
    retryLevel = chain.batch.front()->retry;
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
    const Batch &batch = chain.batch;
    if (batch.front()->retry != retryLevel) {
        setRetryLevel(chain);
    }
    if (batch.front()->kind == Transaction::Kind::Read) {
        const bool partial = queue.partial(*batch.front());
        if (trusted) {
            return senseTrusted(chain, partial);
        }
        const Violation broken =
            sendReads(batch, 0, batch.size(),
                      partial ? ReadMode::Partial : ReadMode::Go);
        return broken == Violation::None ? await(chain, Step::Unload)
                                         : abandon(chain, broken);
    }
    // A copyback's sources share a command only where their pages agree.
    const size_t from = chain.position;
    size_t to = from + 1;
    while (to < batch.size() &&
           batch[to]->source.page == batch[from]->source.page) {
        ++to;
    }
    const Violation broken = sendReads(batch, from, to, ReadMode::Copyback);
    if (broken != Violation::None) {
        return abandon(chain, broken);
    }
    chain.position = to;
    return await(chain, to < batch.size() ? Step::Sense : Step::Rewrite);
}

Need
Sequencer::shift(Chain &chain)
{
    if (chain.other.empty()) {
        bus.confirm(opcode::ReadCacheEnd);
        expectAccepted(die.readCacheEnd(bus.cursor()));
    } else {
        ++context.stats.cacheReads;
        expectAccepted(
            sendReads(chain.other, 0, chain.other.size(), ReadMode::Cache));
    }
    chain.cached = true;
    return await(chain, Step::Unload);
}

Need
Sequencer::openUnload(Chain &chain)
{
    const Transaction &read = *chain.batch[chain.position];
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
    const Transaction &write = *chain.batch[chain.position];
    PageAddress at = write.at;
    at.page += chain.round;
    const uint32_t column = write.column + chain.moved;
    if (chain.moved > 0) {
        if (!trusted) {
            expectAccepted(die.changeWriteColumn(column));
        }
        bus.commandAt(opcode::ChangeWriteColumn, column, at);
        bus.wait(std::max(bus.timing.tCCS, bus.timing.tADL));
    } else {
        Violation broken = Violation::None;
        if (trusted) {
            die.givePage(at);
        } else if (uint64_t(column) + write.bytes > die.settings().page_size) {
            broken = die.refuse(Violation::BadAddress, at);
        } else {
            broken =
                die.openProgram(bus.cursor(), at, column, false, write.slc);
        }
        if (write.slc) {
            bus.command(opcode::SlcPrefix);
        }
        bus.commandAt(opcode::Program, column, at);
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        bus.wait(bus.timing.tADL);
    }
    bus.preamble(Direction::In);
    return {Need::Kind::Burst, write.bytes - chain.moved};
}

void
Sequencer::moveData(const Chain &chain, uint32_t bytes, Time start)
{
    const Transaction &moving = *chain.batch[chain.position];
    uint8_t *data = moving.data;
    if (data) {
        const CellArray &cells = die.cells();
        data += cells.kept(size_t(chain.round) * moving.bytes) +
                cells.kept(moving.column + chain.moved) -
                cells.kept(moving.column);
    }
    expectAccepted(chain.step == Step::Unload ? die.dataOut(start, bytes, data)
                                              : die.dataIn(bytes, data));
}

Need
Sequencer::burstEnded(Chain &chain, uint32_t bytes, Time start, Time now)
{
    if (!trusted) {
        moveData(chain, bytes, start);
    }
    Transaction &moving = *chain.batch[chain.position];
    moving.busTime += now - start;
    chain.moved += bytes;
    if (chain.moved < moving.bytes) {
        return {Need::Kind::Bus};
    }
    return chain.step == Step::Unload ? afterUnload(chain, now)
                                      : confirmLoad(chain, now);
}

Need
Sequencer::confirmLoad(Chain &chain, Time now)
{
    const size_t width = chain.batch.size();
    const bool slc = chain.batch.front()->slc;
    chain.moved = 0;
    if (++chain.position == width) {
        chain.position = 0;
        ++chain.round;
    }
    const bool last = chain.round == (slc ? 1 : wordLinePages);
    chain.cached = last && programFollows(chain, now);
    const ProgramMode mode = chain.cached         ? ProgramMode::Cache
                             : last               ? ProgramMode::Go
                             : chain.position > 0 ? ProgramMode::Queue
                                                  : ProgramMode::Latch;
    bus.confirm(uint8_t(mode));
    if (!trusted) {
        const Violation broken = die.confirmProgram(bus.cursor(), mode);
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
    } else if (last) {
        die.programTrusted(bus.cursor(), width, slc);
    }
    if (!last) {
        shortBusy();
    }
    for (Transaction *write : chain.batch) {
        write->busTime += bus.cursor() - now;
    }
    context.stats.cachePrograms += chain.cached;
    return last ? awaitResult(chain) : Need{Need::Kind::Bus};
}

Need
Sequencer::rewrite(Chain &chain)
{
    for (const Transaction *copy : chain.batch) {
        const bool last = copy == chain.batch.back();
        const ProgramMode mode = last ? ProgramMode::Go : ProgramMode::Queue;
        Violation broken =
            copy->source.plane != copy->at.plane
                ? die.refuse(Violation::PlaneRule, copy->at)
            : wordLinePages > 1
                ? die.refuse(Violation::Unsupported, copy->at)
                : die.openProgram(bus.cursor(), copy->at, 0, true, copy->slc);
        if (copy->slc) {
            bus.command(opcode::SlcPrefix);
        }
        bus.commandAt(opcode::ChangeWriteColumn, 0, copy->at);
        bus.confirm(uint8_t(mode));
        if (broken == Violation::None) {
            broken = die.confirmProgram(bus.cursor(), mode);
        }
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        if (!last) {
            shortBusy();
        }
    }
    context.stats.copybacks += chain.batch.size();
    return awaitResult(chain);
}

Need
Sequencer::erase(Chain &chain)
{
    for (const Transaction *block : chain.batch) {
        const bool last = block == chain.batch.back();
        bus.command(opcode::Erase);
        bus.row(block->at);
        bus.confirm(last ? opcode::EraseGo : opcode::EraseQueue);
        const Violation broken = die.erase(bus.cursor(), block->at, !last);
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
    bus.row(chain.batch.front()->at);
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
    bus.row(chain.batch.front()->at);
    bus.wait(bus.timing.tWB);
    expectAccepted(die.resume(bus.cursor()));
    bus.showBusy(die.readyAt());
    parkedReads = 0;
    chain.step = Step::Check;
    return {Need::Kind::Ready, die.readyAt()};
}

} // namespace gemflash
