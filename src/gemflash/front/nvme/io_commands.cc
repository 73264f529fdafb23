#include <cstring>

#include "gemflash/front/nvme/io_checks.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

/** An entry in the data of Dataset Management. */
struct Range
{
    uint32_t attributes;
    uint32_t blocks;
    uint64_t first;
};
static_assert(sizeof(Range) == 16);

Status
checkFlush(Subsystem &parts, Job &job)
{
    return job.command.nsid == AllNamespaces ? Status::Success
                                             : checkNamespace(parts, job);
}

Status
checkRanges(Subsystem &parts, Job &job)
{
    job.bytes = (bits(job.command.cdw10, 7, 0) + 1) * sizeof(Range);
    return checkNamespace(parts, job);
}

Status
flush(Subsystem &parts, Job &job)
{
    parts.medium.flush(&job);
    return Status::Success;
}

Status
write(Subsystem &parts, Job &job)
{
    parts.medium.write(job, job.firstBlock(), blockCount(job),
                       writesThrough(parts, job));
    return Status::Success;
}

Status
read(Subsystem &parts, Job &job)
{
    parts.medium.read(job, job.firstBlock(), blockCount(job));
    return Status::Success;
}

Status
writeZeroes(Subsystem &parts, Job &job)
{
    parts.medium.writeZeroes(job, job.firstBlock(), blockCount(job),
                             writesThrough(parts, job));
    return Status::Success;
}

Status
manageDataset(Subsystem &parts, Job &job)
{
    std::vector<Range> ranges(job.bytes / sizeof(Range));
    std::memcpy(ranges.data(), job.data.data(), job.bytes);
    for (const Range &range : ranges) {
        if (range.blocks > 0 &&
            !namespaceOf(parts, job).holds(range.first, range.blocks)) {
            job.failedBlock = range.first;
            return Status::LbaOutOfRange;
        }
    }
    // The attributes other than Deallocate are hints, and to a zone that is
    // too.
    for (const Range &range : ranges) {
        if (range.blocks > 0 && bit(job.command.cdw11, 2) &&
            !namespaceOf(parts, job).zoned) {
            parts.medium.deallocate(job, range.first, range.blocks);
        }
    }
    return Status::Success;
}

} // namespace

const std::vector<CommandKind> &
ioCommands()
{
    static const std::vector<CommandKind> table{
        {0x00, "Flush", checkFlush, flush, nullptr},
        {0x01, "Write", checkTransfer, write, nullptr},
        {0x02, "Read", checkTransfer, read, nullptr},
        // Compare is a read whose result is compared with the host's data.
        {0x05, "Compare", checkTransfer, read, nullptr},
        {0x08, "Write Zeroes", checkBlocks, writeZeroes, nullptr},
        {0x09, "Dataset Management", checkRanges, manageDataset, nullptr},
    };
    return table;
}

} // namespace gemflash::nvme
