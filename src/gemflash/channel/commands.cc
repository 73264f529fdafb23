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
    const bool unloading = chain.step == Step::Unload;
    Need need;
    switch (chain.step) {
        case Step::Sense:
            need = sense(chain);
            break;
        case Step::Shift:
            need = shift(chain);
            break;
        case Step::Unload:
            need = openUnload(chain);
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
    for (size_t i = 0; i < chain.batch.size(); ++i) {
        if (!unloading || i == chain.position) {
            chain.batch[i]->busTime += bus.cursor() - start;
        }
    }
    return need;
}

/** Keeps the bus through tDBSY, which is too short to be of use to others. */
void
Sequencer::shortBusy()
{
    bus.showBusy(die.readyAt());
    bus.waitUntil(die.readyAt());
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
        bus.command(opcode::Read);
        bus.columnAndRow(read.column, at);
        bus.confirm(uint8_t(mode));
        const Violation broken = die.read(bus.cursor(), at, read.column, mode);
        if (broken != Violation::None || i + 1 == to) {
            return broken;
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
        const Violation broken = sendReads(
            batch, 0, batch.size(),
            queue.partial(*batch.front()) ? ReadMode::Partial : ReadMode::Go);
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
        uint64_t(read.column) + read.bytes > die.settings().page_size
            ? die.refuse(Violation::BadAddress, read.at)
            : die.selectOutput(bus.cursor(), read.at.plane, column);
    if (broken != Violation::None) {
        return abandon(chain, broken);
    }
    bus.command(opcode::SelectOutput);
    bus.columnAndRow(column, read.at);
    bus.command(opcode::ColumnGo);
    bus.wait(bus.timing.tCCS);
    bus.preamble(Direction::Out);
    return {Need::Kind::Burst, read.bytes - chain.moved};
}

Need
Sequencer::openLoad(Chain &chain)
{
    const Transaction &write =
        *chain.batch[chain.position % chain.batch.size()];
    PageAddress at = write.at;
    at.page += chain.position / chain.batch.size();
    const uint32_t column = write.column + chain.moved;
    if (chain.moved > 0) {
        expectAccepted(die.changeWriteColumn(column));
        bus.command(opcode::ChangeWriteColumn);
        bus.columnAndRow(column, at);
        bus.wait(std::max(bus.timing.tCCS, bus.timing.tADL));
    } else {
        const Violation broken =
            uint64_t(write.column) + write.bytes > die.settings().page_size
                ? die.refuse(Violation::BadAddress, at)
                : die.openProgram(bus.cursor(), at, column, false, write.slc);
        if (write.slc) {
            bus.command(opcode::SlcPrefix);
        }
        bus.command(opcode::Program);
        bus.columnAndRow(column, at);
        if (broken != Violation::None) {
            return abandon(chain, broken);
        }
        bus.wait(bus.timing.tADL);
    }
    bus.preamble(Direction::In);
    return {Need::Kind::Burst, write.bytes - chain.moved};
}

Need
Sequencer::burstEnded(Chain &chain, uint32_t bytes, Time start, Time now)
{
    const size_t width = chain.batch.size();
    Transaction &moving = *chain.batch[chain.position % width];
    uint8_t *data = moving.data;
    if (data) {
        const CellArray &cells = die.cells();
        data += cells.kept(chain.position / width * moving.bytes) +
                cells.kept(moving.column + chain.moved) -
                cells.kept(moving.column);
    }
    const bool out = chain.step == Step::Unload;
    expectAccepted(out ? die.dataOut(start, bytes, data)
                       : die.dataIn(bytes, data));
    moving.busTime += now - start;
    chain.moved += bytes;
    if (chain.moved < moving.bytes) {
        return {Need::Kind::Bus};
    }
    return out ? afterUnload(chain, now) : confirmLoad(chain, now);
}

Need
Sequencer::confirmLoad(Chain &chain, Time now)
{
    const size_t width = chain.batch.size();
    const size_t pages = chain.batch.front()->slc ? 1 : wordLinePages;
    const size_t loaded = ++chain.position;
    chain.moved = 0;
    const bool last = loaded == width * pages;
    chain.cached = last && programFollows(chain, now);
    const ProgramMode mode = chain.cached         ? ProgramMode::Cache
                             : last               ? ProgramMode::Go
                             : loaded % width > 0 ? ProgramMode::Queue
                                                  : ProgramMode::Latch;
    bus.confirm(uint8_t(mode));
    const Violation broken = die.confirmProgram(bus.cursor(), mode);
    if (broken != Violation::None) {
        return abandon(chain, broken);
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
        bus.command(opcode::ChangeWriteColumn);
        bus.columnAndRow(0, copy->at);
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
