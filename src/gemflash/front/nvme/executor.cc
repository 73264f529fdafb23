#include "gemflash/front/nvme/executor.hh"

#include <algorithm>

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

const CommandKind *
kindOf(const Subsystem &parts, const Job &job)
{
    const auto findIn = [&job](const std::vector<CommandKind> &table) {
        const auto found = std::find_if(
            table.begin(), table.end(), [&](const CommandKind &kind) {
                return kind.opcode == job.command.opcode;
            });
        return found == table.end() ? nullptr : &*found;
    };
    const bool isAdmin = job.queue == AdminQueue;
    const Namespace *space = parts.medium.find(job.command.nsid);
    const CommandKind *kind =
        !isAdmin && space && space->zoned ? findIn(zoneCommands()) : nullptr;
    kind = kind ? kind : findIn(isAdmin ? adminCommands() : ioCommands());
    if (!kind && parts.medium.placement()) {
        kind = findIn(isAdmin ? directiveCommands() : managementCommands());
    }
    return kind;
}

std::string
label(const Job &job)
{
    const Command &command = job.command;
    return format("queue %u command %u, %s (opcode 0x%02x, nsid %u, cdw10-12 "
                  "0x%x 0x%x 0x%x)",
                  job.queue, command.id, job.kind ? job.kind->name : "unknown",
                  command.opcode, command.nsid, command.cdw10, command.cdw11,
                  command.cdw12);
}

} // namespace

Job &
Executor::open(uint16_t queue, const Command &command)
{
    Job &job = jobs.take();
    jobsMade = std::max(jobsMade, job.id + 1);
    job.queue = queue;
    job.command = command;
    job.kind = kindOf(parts, job);
    job.step = Job::Step::Check;
    job.status = Status::Success;
    job.result = job.resultHigh = 0;
    job.serial = fetched++;
    job.bytes = 0;
    job.failedBlock = 0;
    return job;
}

void
Executor::begin(uint16_t queue, const Command &command)
{
    Job &job = open(queue, command);
    ++(queue == AdminQueue ? parts.stats.adminCommands
                           : parts.stats.ioCommands);
    GEMFLASH_LOG(parts.log, "%s: fetched", label(job).c_str());
    advance(job);
}

void
Executor::resume(uint32_t id)
{
    --jobs[id].pending;
    advance(jobs[id]);
}

void
Executor::retryHeld()
{
    retrying.swap(held);
    for (const uint32_t id : retrying) {
        advance(jobs[id]);
    }
    retrying.clear();
}

void
Executor::abortAll()
{
    for (uint32_t id = 0; id < jobsMade; ++id) {
        jobs[id].note(Status::AbortRequested);
    }
}

void
Executor::visit(Archive &archive)
{
    GEMFLASH_CHECK(held.size() == jobs.inUse());
    uint64_t count = held.size();
    archive(count);
    // Only admin commands with no data are ever held.
    for (size_t index = 0; index < count; ++index) {
        if (archive.loading()) {
            held.push_back(open(AdminQueue, {}).id);
        }
        Job &job = jobs[held[index]];
        archive(job.command, job.step, job.status, job.result);
        job.kind = kindOf(parts, job);
    }
}

void
Executor::advance(Job &job)
{
    using Step = Job::Step;
    while (job.pending == 0) {
        switch (job.status == Status::Success ? job.step : Step::Complete) {
            case Step::Check:
                job.note(check(job));
                job.step = Step::FetchList;
                break;
            case Step::FetchList:
                if (!job.walk().done()) {
                    const Segment list = job.walk().nextList();
                    ++job.pending;
                    parts.dma.read({Dma::Kind::Job, job.id}, list.address,
                                   list.bytes, job.walk().listBuffer());
                    job.step = Step::TakeList;
                    break;
                }
                job.data.assign(job.bytes, 0);
                if (job.kind->receives()) {
                    moveData(job);
                }
                job.step = Step::Execute;
                break;
            case Step::TakeList:
                job.note(job.walk().takeList());
                job.step = Step::FetchList;
                break;
            case Step::Execute:
                job.step = Step::Conclude;
                if (job.kind->execute) {
                    job.note(job.kind->execute(parts, job));
                }
                break;
            case Step::Conclude:
                if (job.kind->conclude && !job.kind->conclude(parts, job)) {
                    held.push_back(job.id);
                    return;
                }
                if (job.kind->sends()) {
                    moveData(job);
                }
                job.step = Step::Complete;
                break;
            case Step::Complete:
            case Step::Free:
                complete(job);
                return;
        }
    }
}

Status
Executor::check(Job &job)
{
    if (!job.kind) {
        return Status::InvalidOpcode;
    }
    // No fused operation is offered, and over PCIe admin commands use PRPs.
    if (bits(job.command.flags, 1, 0) != 0 ||
        bits(job.command.flags, 7, 6) == 3 ||
        (job.usesSgl() && (job.queue == AdminQueue || !parts.settings.sgl))) {
        return Status::InvalidField;
    }
    const Status status =
        job.kind->check ? job.kind->check(parts, job) : Status::Success;
    if (status != Status::Success) {
        return status;
    }
    if (job.bytes > parts.settings.max_transfer) {
        return Status::InvalidField;
    }
    return job.walk().begin(job.command, job.bytes);
}

void
Executor::moveData(Job &job)
{
    const Dma::Owner owner{Dma::Kind::Job, job.id};
    uint8_t *data = job.data.data();
    for (const Segment &segment : job.walk().segments()) {
        job.pending += !segment.unwanted;
        if (job.kind->receives()) {
            parts.dma.read(owner, segment.address, segment.bytes, data);
        } else if (!segment.unwanted) {
            parts.dma.write(owner, segment.address, segment.bytes, data);
        }
        data += segment.bytes;
    }
}

void
Executor::complete(Job &job)
{
    const Status status = job.status;
    GEMFLASH_LOG(parts.log, "%s: %s", label(job).c_str(), describe(status));
    if (status != Status::Success && status != Status::AbortRequested) {
        ++parts.stats.failedCommands;
        parts.health.recordFailure(job);
    }
    if (isMistake(status)) {
        parts.warn(label(job) + ": " + describe(status));
    }
    parts.queues.complete({job.result, job.resultHigh, 0, job.queue,
                           job.command.id, statusField(status)});
    job.step = Job::Step::Free;
    jobs.give(job);
}

} // namespace gemflash::nvme
