#include "gemflash/controller/hardware/flash_stages.hh"

#include <utility>

#include "gemflash/controller/piece.hh"

namespace gemflash
{

using Kind = Transaction::Kind;
using Route = Fabric::Route;

bool
FlashStages::needed(const ControllerSettings &settings,
                    const Hardware &hardware)
{
    return settings.firmware_cores > 0 || hardware.fabric.takesTime() ||
           hardware.ecc.enabled() || settings.reclaim_reads > 0 ||
           hardware.steps.delayReadData();
}

FlashStages::FlashStages(const ControllerSettings &given,
                         const Geometry &shape, Hardware &parts,
                         FlashPath &below, EventQueue &events)
    : settings(given), geometry(shape), hardware(parts), path(below),
      cacheOnlyStages(given.cachesOnlyAhead()), writes(shape.dies)
{
    join(events);
    path.reportTo(*this);
    for (uint32_t die = 0; die < geometry.dies; ++die) {
        cells.push_back(&path.die(die).cells());
    }
}

FlashStages::Batch &
FlashStages::makeBatch(FlashOp &op, Step step)
{
    Batch &batch = batches.take();
    batch.step = step;
    batch.die = geometry.dieOf(op);
    batch.ops.clear();
    batch.ops.push_back(&op);
    return batch;
}

void
FlashStages::enqueue(FlashOp &op)
{
    op.passage = {now()};
    op.failures = 0;
    if (hardware.ecc.remembersLevels() && op.kind == Kind::Read) {
        hardware.ecc.chooseFirstLevel(op, blockOf(op));
    }
    if (!fresh.empty() && fresh.back()->die == geometry.dieOf(op) &&
        fresh.back()->ops.front()->kind == op.kind) {
        fresh.back()->ops.push_back(&op);
        return;
    }
    const Batch &batch = *fresh.emplace_back(&makeBatch(op, Step::Issue));
    if (op.kind != Kind::Read) {
        writes.pushBack(batch.die, batch.id);
    }
}

void
FlashStages::dispatch()
{
    for (Batch *batch : fresh) {
        advance(*batch);
    }
    fresh.clear();
    path.dispatch();
}

void
FlashStages::continueAt(Batch &batch, Step step, Time when)
{
    batch.step = step;
    if (when == now()) {
        advance(batch);
    } else {
        schedule(when, 0, batch.id);
    }
}

void
FlashStages::handle(uint8_t, uint32_t id)
{
    transferred(id);
}

void
FlashStages::transferred(uint32_t id)
{
    advance(batches[id]);
    path.dispatch();
}

void
FlashStages::advance(Batch &batch)
{
    switch (batch.step) {
        case Step::Issue:
            return issue(batch);
        case Step::Fetch:
            return fetch(batch);
        case Step::Encode:
            return encode(batch);
        case Step::Send:
        case Step::Held:
            return sendInOrder(batch);
        case Step::Judge:
            return judge(batch);
        case Step::Deliver:
            return deliver(batch);
        case Step::Report:
            return report(batch);
    }
}

void
FlashStages::issue(Batch &batch)
{
    uint64_t units = 0;
    uint64_t searched = 0;
    for (FlashOp *op : batch.ops) {
        if (op->kind == Kind::Program || op->kind == Kind::Copyback) {
            units += op->members.size();
        }
        // A retry of the read does not search again.
        searched += std::exchange(op->searched, 0);
    }
    const Time issued =
        hardware.firmware.issue(now(), batch.ops.size(), units, searched);
    for (FlashOp *op : batch.ops) {
        if (op->failures == 0) {
            op->passage.issued = issued;
        }
    }
    const bool hasData = batch.ops.front()->kind == Kind::Program;
    continueAt(batch, hasData ? Step::Fetch : Step::Send, issued);
}

void
FlashStages::fetch(Batch &batch)
{
    uint64_t units = 0;
    for (const FlashOp *op : batch.ops) {
        units += op->members.size();
    }
    batch.step = Step::Encode;
    if (units == 0 || !hardware.fabric.takesTime()) {
        encode(batch);
        return;
    }
    const FlashOp &first = *batch.ops.front();
    hardware.fabric.move({Route::DramToChannel, first.channel,
                          first.first.value * geometry.unitBytes,
                          units * geometry.unitBytes, this, batch.id});
}

/** The encoder keeps up with the bus, so only the first codeword waits. */
void
FlashStages::encode(Batch &batch)
{
    const Time encoded = now() + hardware.ecc.encodeTime();
    for (FlashOp *op : batch.ops) {
        op->passage.fetched = now();
        op->passage.encoded = encoded;
    }
    continueAt(batch, Step::Send, encoded);
}

void
FlashStages::sendInOrder(Batch &batch)
{
    if (batch.ops.front()->kind == Kind::Read) {
        send(batch);
        return;
    }
    batch.step = Step::Held;
    const uint32_t die = batch.die;
    for (uint32_t id = writes.front(die);
         id != NoIndex && batches[id].step == Step::Held;
         id = writes.front(die)) {
        writes.remove(die, id);
        send(batches[id]);
    }
}

void
FlashStages::send(Batch &batch)
{
    for (FlashOp *op : batch.ops) {
        path.enqueue(*op);
    }
    batches.give(batch);
}

void
FlashStages::finished(Transaction &transaction)
{
    auto &op = static_cast<FlashOp &>(transaction);
    if (op.kind == Kind::Read) {
        continueAt(makeBatch(op, Step::Judge), Step::Judge,
                   hardware.ecc.enabled()
                       ? hardware.ecc.decode(now(), op, blockOf(op))
                       : now());
        return;
    }
    if (op.kind != Kind::Erase && !op.failed) {
        hardware.ecc.programmed(now(), op, blockOf(op));
        if (hardware.fabric.hasDram() && hardware.chargesMap) {
            updateMap(op);
        }
    }
    above->finished(op);
}

/** Neighbouring units share one access. */
void
FlashStages::updateMap(const FlashOp &program)
{
    const auto &members = program.members;
    for (size_t from = 0, to = 1; from < members.size(); ++to) {
        if (to == members.size() ||
            members[to].unit != members[to - 1].unit + 1) {
            hardware.fabric.updateMap(members[from].unit, to - from);
            from = to;
        }
    }
}

void
FlashStages::judge(Batch &batch)
{
    FlashOp &read = *batch.ops.front();
    if ((read.failed || hardware.ecc.remembersLevels()) &&
        hardware.ecc.retry(read, blockOf(read))) {
        // A retry follows a timed decode, so handle() will dispatch it.
        issue(batch);
        return;
    }
    read.passage.decoded = now();
    if (hardware.steps.delayReadData() &&
        (isFor(read, Reader::Request) || isFor(read, Reader::Cache))) {
        continueAt(batch, Step::Deliver,
                   hardware.steps.passReadData(now(), read.bytes));
    } else {
        deliver(batch);
    }
}

void
FlashStages::deliver(Batch &batch)
{
    const FlashOp &read = *batch.ops.front();
    batch.step = Step::Report;
    if (!hardware.fabric.takesTime()) {
        report(batch);
        return;
    }
    const bool direct =
        !hardware.fabric.stagesReads() &&
        (isFor(read, Reader::Request) || read.readsOneMapEntry() ||
         (cacheOnlyStages && isFor(read, Reader::Ahead)));

    hardware.fabric.move({direct ? Route::ChannelToHost : Route::ChannelToDram,
                          read.channel, read.first.value * geometry.unitBytes,
                          read.bytes, this, batch.id});
}

bool
FlashStages::readsBadly(const FlashOp &read) const
{
    return (settings.reclaim_retries > 0 &&
            read.retry >= settings.reclaim_retries) ||
           (settings.reclaim_reads > 0 &&
            blockOf(read).reads >= settings.reclaim_reads);
}

void
FlashStages::report(Batch &batch)
{
    FlashOp &read = *batch.ops.front();
    read.passage.delivered = now();
    read.readsBadly = readsBadly(read);
    batches.give(batch);
    above->finished(read);
}

} // namespace gemflash
