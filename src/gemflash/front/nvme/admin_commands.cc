#include <algorithm>

#include "gemflash/front/nvme/identify.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

constexpr uint8_t EventRequest = 0x0C;
constexpr uint32_t EffectsLog = 0x05;

uint16_t
queueId(const Job &job)
{
    return bits(job.command.cdw10, 15, 0);
}

Ring
ringOf(const Job &job)
{
    return {job.command.prp1, bits(job.command.cdw10, 31, 16) + 1};
}

Status
checkRing(Subsystem &parts, Job &job)
{
    const Ring ring = ringOf(job);
    if (ring.size < 2 || ring.size > parts.settings.queue_entries ||
        !parts.registers.entrySizesSet()) {
        return Status::InvalidQueueSize;
    }
    // CAP.CQR demands a physically contiguous queue.
    if (!bit(job.command.cdw11, 0)) {
        return Status::InvalidField;
    }
    return ring.base % PageBytes == 0 ? Status::Success
                                      : Status::InvalidPrpOffset;
}

Status
createSubmission(Subsystem &parts, Job &job)
{
    return parts.queues.createSubmission(
        queueId(job), ringOf(job), bits(job.command.cdw11, 31, 16),
        Priority(bits(job.command.cdw11, 2, 1)));
}

Status
createCompletion(Subsystem &parts, Job &job)
{
    std::optional<uint16_t> vector;
    if (bit(job.command.cdw11, 1)) {
        vector = bits(job.command.cdw11, 31, 16);
    }
    return parts.queues.createCompletion(queueId(job), ringOf(job), vector);
}

Status
closeSubmission(Subsystem &parts, Job &job)
{
    return parts.queues.closeSubmission(queueId(job));
}

bool
deleteSubmission(Subsystem &parts, Job &job)
{
    return parts.queues.deleteSubmission(queueId(job));
}

Status
deleteCompletion(Subsystem &parts, Job &job)
{
    return parts.queues.deleteCompletion(queueId(job));
}

bool
namesNamespaces(const Subsystem &parts, const Job &job)
{
    return parts.medium.find(job.command.nsid) ||
           job.command.nsid == AllNamespaces;
}

Status
checkLog(Subsystem &parts, Job &job)
{
    const Command &command = job.command;
    const uint64_t words = uint64_t(bits(command.cdw11, 15, 0) << 16 |
                                    bits(command.cdw10, 31, 16)) +
                           1;
    if (words * 4 > parts.settings.max_transfer) {
        return Status::InvalidField;
    }
    job.bytes = words * 4;
    return command.nsid == 0 || namesNamespaces(parts, job)
               ? Status::Success
               : Status::InvalidNamespace;
}

/** Which commands exist. Linux shows no zones without it. */
Bytes
effectsLog(bool zoned)
{
    constexpr uint32_t Supported = 1;
    constexpr uint32_t ChangesBlocks = 2;
    Bytes log(PageBytes);
    for (const CommandKind &kind : adminCommands()) {
        put(log, {{4U * kind.opcode, 4, Supported}});
    }
    for (const auto *table :
         {&ioCommands(), zoned ? &zoneCommands() : &ioCommands()}) {
        for (const CommandKind &kind : *table) {
            constexpr uint8_t Flush = 0x00, Compare = 0x05;
            const bool changes = !kind.sends() && kind.opcode != Flush &&
                                 kind.opcode != Compare;
            put(log, {{1024 + 4U * kind.opcode, 4,
                       Supported | changes * ChangesBlocks}});
        }
    }
    return log;
}

Status
getLog(Subsystem &parts, Job &job)
{
    const Command &command = job.command;
    const auto id = Health::Log(bits(command.cdw10, 7, 0));
    Bytes log;
    if (id == Health::Log::Errors) {
        log = parts.health.errorLog();
    } else if (id == Health::Log::Smart) {
        // The counts are the controller's, so also those of a sole namespace.
        const bool sole = parts.medium.count() == 1 && command.nsid == 1;
        if (!sole && command.nsid != 0 && command.nsid != AllNamespaces) {
            return Status::InvalidField;
        }
        log = parts.health.smartLog();
    } else if (id == Health::Log::Firmware) {
        log.resize(512);
        log[0] = 1; // the active slot
        putText(log, 8, 8, FirmwareRevision);
    } else if (id == Health::Log::ChangedNamespaces) {
        // The list is always empty. Only a format changes a namespace, and the
        // controller that ran the format is not notified.
        log.resize(PageBytes);
    } else if (uint32_t(id) == EffectsLog && parts.medium.drive().zones()) {
        log = effectsLog(bits(command.cdw14, 31, 24) == ZonedCommandSet);
    } else if (parts.placer.hasLog(uint32_t(id))) {
        if (const Status status = parts.placer.readLog(command, log);
            status != Status::Success) {
            return status;
        }
    } else {
        return Status::InvalidLogPage;
    }
    const uint64_t offset = uint64_t(command.cdw13) << 32 | command.cdw12;
    if (offset % 4 != 0 || offset > log.size()) {
        return Status::InvalidField;
    }
    std::copy_n(log.data() + offset,
                std::min<uint64_t>(job.bytes, log.size() - offset),
                job.data.data());
    if (!bit(command.cdw10, 15)) { // RAE
        parts.health.acknowledge(id);
    }
    return Status::Success;
}

Status
onePage(Subsystem &, Job &job)
{
    job.bytes = PageBytes;
    return Status::Success;
}

bool
isEventRequest(const Job &job)
{
    return job.queue == AdminQueue && job.command.opcode == EventRequest;
}

Job *
abortTarget(const Subsystem &parts, const Job &job)
{
    return parts.executor.find([&job](const Job &other) {
        return other.queue == queueId(job) &&
               other.command.id == bits(job.command.cdw10, 31, 16) &&
               &other != &job;
    });
}

/** Whether more than `limit` admin commands have the job's opcode. */
bool
exceeds(const Subsystem &parts, const Job &job, uint32_t limit)
{
    uint32_t count = 0;
    return parts.executor.find([&](const Job &other) {
        return other.queue == AdminQueue &&
               other.command.opcode == job.command.opcode && ++count > limit;
    }) != nullptr;
}

Status
limitAborts(Subsystem &parts, Job &job)
{
    return exceeds(parts, job, MaxAborts) ? Status::TooManyAborts
                                          : Status::Success;
}

/**
 * Aborts a command unless it has reached the drive. A result of 1 means that
 * it was not aborted.
 */
Status
abort(Subsystem &parts, Job &job)
{
    Job *target = abortTarget(parts, job);
    if (target && target->status == Status::Success &&
        (target->step <= Job::Step::Execute || isEventRequest(*target))) {
        target->note(Status::AbortRequested);
    } else {
        job.result = 1;
    }
    return Status::Success;
}

/** The aborted command's completion must come first. */
bool
abortSeen(Subsystem &parts, Job &job)
{
    if (job.result == 1) {
        return true;
    }
    const Job *target = abortTarget(parts, job);
    return !(target && target->status == Status::AbortRequested) &&
           !parts.queues.owes(queueId(job), bits(job.command.cdw10, 31, 16));
}

Status
setFeatures(Subsystem &parts, Job &job)
{
    return parts.placer.hasFeature(job.command) ? parts.placer.setFeature(job)
                                                : parts.features.set(job);
}

Status
checkFeature(Subsystem &parts, Job &job)
{
    if (parts.placer.hasFeature(job.command)) {
        job.bytes = parts.placer.featureBytes(job.command);
        return Status::Success;
    }
    return job.kind->sends() ? parts.features.checkGet(job) : Status::Success;
}

Status
getFeatures(Subsystem &parts, Job &job)
{
    return parts.placer.hasFeature(job.command) ? parts.placer.getFeature(job)
                                                : parts.features.get(job);
}

Status
limitEventRequests(Subsystem &parts, Job &job)
{
    return exceeds(parts, job, Health::MaxEventRequests)
               ? Status::TooManyEventRequests
               : Status::Success;
}

bool
reportEvent(Subsystem &parts, Job &job)
{
    const std::optional<uint32_t> event = parts.health.takeEvent();
    job.result = event.value_or(0);
    return event.has_value();
}

Status
formatNamespace(Subsystem &parts, Job &job)
{
    const uint32_t options = job.command.cdw10;
    const uint32_t index = bits(options, 3, 0);
    if (!namesNamespaces(parts, job)) {
        return Status::InvalidNamespace;
    }
    // No format has protection information, and there is no key to erase.
    if (index >= std::size(FormatShifts) || bits(options, 7, 5) != 0) {
        return Status::InvalidFormat;
    }
    if (bits(options, 11, 9) > 1) {
        return Status::InvalidField;
    }
    const bool all = job.command.nsid == AllNamespaces;
    const uint32_t first = all ? 1 : job.command.nsid;
    const uint32_t last = all ? parts.medium.count() : first;
    for (uint32_t nsid = first; nsid <= last; ++nsid) {
        if (parts.medium.find(nsid)->formatting()) {
            return Status::FormatInProgress;
        }
    }
    if (parts.executor.find([&](const Job &other) {
            return other.queue != AdminQueue &&
                   (all || other.command.nsid == first);
        })) {
        return Status::SequenceError;
    }
    for (uint32_t nsid = first; nsid <= last; ++nsid) {
        parts.medium.format(job, nsid, 1U << FormatShifts[index]);
    }
    return Status::Success;
}

} // namespace

const std::vector<CommandKind> &
adminCommands()
{
    static const std::vector<CommandKind> table{
        {0x00, "Delete I/O SQ", nullptr, closeSubmission, deleteSubmission},
        {0x01, "Create I/O SQ", checkRing, createSubmission, nullptr},
        {0x02, "Get Log Page", checkLog, getLog, nullptr},
        {0x04, "Delete I/O CQ", nullptr, deleteCompletion, nullptr},
        {0x05, "Create I/O CQ", checkRing, createCompletion, nullptr},
        {0x06, "Identify", onePage, identify, nullptr},
        {0x08, "Abort", limitAborts, abort, abortSeen},
        {0x09, "Set Features", checkFeature, setFeatures, nullptr},
        {0x0A, "Get Features", checkFeature, getFeatures, nullptr},
        {EventRequest, "Event Request", limitEventRequests, nullptr,
         reportEvent},
        {0x80, "Format NVM", nullptr, formatNamespace, nullptr},
    };
    return table;
}

} // namespace gemflash::nvme
