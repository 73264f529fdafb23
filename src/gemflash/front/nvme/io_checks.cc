#include "gemflash/front/nvme/io_checks.hh"

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

bool
writesThrough(const Subsystem &parts, const Job &job)
{
    return bit(job.command.cdw12, 30) || !parts.features.writeCacheEnabled();
}

Status
checkNamespace(Subsystem &parts, Job &job)
{
    const Namespace *space = parts.medium.find(job.command.nsid);
    if (!space) {
        return Status::InvalidNamespace;
    }
    return space->formatting() ? Status::FormatInProgress : Status::Success;
}

const Namespace &
namespaceOf(const Subsystem &parts, const Job &job)
{
    return *parts.medium.find(job.command.nsid);
}

Status
checkBlocks(Subsystem &parts, Job &job)
{
    job.failedBlock = job.firstBlock();
    const Status status = checkNamespace(parts, job);
    if (status == Status::Success &&
        !namespaceOf(parts, job).holds(job.firstBlock(), blockCount(job))) {
        return Status::LbaOutOfRange;
    }
    return status;
}

Status
checkTransfer(Subsystem &parts, Job &job)
{
    const Status status = checkBlocks(parts, job);
    if (status == Status::Success) {
        job.bytes = blockCount(job) * namespaceOf(parts, job).blockBytes();
    }
    return status;
}

} // namespace gemflash::nvme
