#pragma once

#include "gemflash/front/nvme/job.hh"
#include "gemflash/front/nvme/medium.hh"

namespace gemflash::nvme
{

// What the I/O commands of every command set check.

Status checkNamespace(Subsystem &parts, Job &job);
/** And that the blocks which it names lie within that. */
Status checkBlocks(Subsystem &parts, Job &job);
/** And sets the job's bytes to those blocks'. */
Status checkTransfer(Subsystem &parts, Job &job);

/** The job's namespace. Call it only after checkNamespace() has passed. */
const Namespace &namespaceOf(const Subsystem &parts, const Job &job);
bool writesThrough(const Subsystem &parts, const Job &job);

inline uint32_t
blockCount(const Job &job)
{
    return bits(job.command.cdw12, 15, 0) + 1;
}

} // namespace gemflash::nvme
