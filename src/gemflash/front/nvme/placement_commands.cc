// The commands that Flexible Data Placement adds.

#include <cstring>

#include "gemflash/drive/placement.hh"
#include "gemflash/front/nvme/io_checks.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

/** Sets the job's bytes from a count of dwords, less one. */
Status
checkDwords(Subsystem &parts, Job &job, uint32_t last)
{
    if (last >= parts.settings.max_transfer / 4) {
        return Status::InvalidField;
    }
    job.bytes = (last + 1) * 4;
    return checkNamespace(parts, job);
}

/** Of the Identify directive's operations, each command has only one. */
bool
namesIdentifyDirective(const Job &job)
{
    return bits(job.command.cdw11, 15, 0) == 1;
}

Status
checkDirectiveReceive(Subsystem &parts, Job &job)
{
    return namesIdentifyDirective(job)
               ? checkDwords(parts, job, job.command.cdw10)
               : Status::InvalidField;
}

Status
listDirectives(Subsystem &, Job &job)
{
    // Supported, enabled, and kept through a reset: Identify and placement.
    Bytes page(PageBytes);
    put(page, {{0, 1, 0b101}, {32, 1, 0b101}, {64, 1, 0b100}});
    page.resize(job.bytes);
    job.data = page;
    return Status::Success;
}

/** Placement is always enabled, so a host may only ask for that. */
Status
checkDirectiveSend(Subsystem &parts, Job &job)
{
    return namesIdentifyDirective(job) &&
                   bits(job.command.cdw12, 15, 8) == 2 &&
                   bit(job.command.cdw12, 0)
               ? checkNamespace(parts, job)
               : Status::InvalidField;
}

bool
concernsHandles(const Job &job)
{
    return bits(job.command.cdw10, 7, 0) == 1;
}

Status
checkHandleStatus(Subsystem &parts, Job &job)
{
    return concernsHandles(job) ? checkDwords(parts, job, job.command.cdw11)
                                : Status::InvalidField;
}

Status
reportHandles(Subsystem &parts, Job &job)
{
    const Placement &placement = *parts.medium.placement();
    const PlacementLayout &layout = placement.layout;
    const uint32_t count = layout.handles * layout.groups;
    Bytes page(16 + 32 * count);
    put(page, {{14, 2, count}});
    for (uint32_t index = 0; index < count && 16 + 32 * index < job.bytes;
         ++index) {
        const uint32_t at = 16 + 32 * index;
        const uint32_t handle = index / layout.groups;
        put(page,
            {{at, 2, parts.placer.identifierOf(handle, index % layout.groups)},
             {at + 2, 2, handle},
             {at + 8, 8,
              placement.sectorsLeft(layout.placementAt(index)) /
                  namespaceOf(parts, job).blockSectors}});
    }
    page.resize(job.bytes);
    job.data = page;
    return Status::Success;
}

Status
checkHandleUpdate(Subsystem &parts, Job &job)
{
    const PlacementLayout &layout = parts.medium.placement()->layout;
    const uint32_t count = bits(job.command.cdw10, 31, 16) + 1;
    job.bytes = 2 * count;
    return concernsHandles(job) && count <= layout.handles * layout.groups
               ? checkNamespace(parts, job)
               : Status::InvalidField;
}

std::vector<uint16_t>
identifiersIn(const Job &job)
{
    std::vector<uint16_t> identifiers(job.bytes / 2);
    std::memcpy(identifiers.data(), job.data.data(), job.bytes);
    return identifiers;
}

/** What the buffer holds belongs in the old reclaim units. */
Status
flushBeforeUpdate(Subsystem &parts, Job &job)
{
    for (const uint16_t identifier : identifiersIn(job)) {
        if (!parts.placer.placementOf(identifier)) {
            return Status::InvalidField;
        }
    }
    parts.medium.flush(&job);
    return Status::Success;
}

bool
updateHandles(Subsystem &parts, Job &job)
{
    Placement &drive = *parts.medium.placement();
    for (const uint16_t identifier : identifiersIn(job)) {
        const uint16_t placement =
            parts.placer.placementOf(identifier).value_or(0);
        if (drive.sectorsLeft(placement) * SectorBytes <
            drive.layout.unitBytes) {
            parts.placer.note(Placer::Event::UnitNotFilled, identifier,
                              job.command.nsid);
        }
        drive.renew(placement);
    }
    return true;
}

} // namespace

const std::vector<CommandKind> &
directiveCommands()
{
    static const std::vector<CommandKind> table{
        {0x19, "Directive Send", checkDirectiveSend, nullptr, nullptr},
        {0x1A, "Directive Receive", checkDirectiveReceive, listDirectives,
         nullptr},
    };
    return table;
}

const std::vector<CommandKind> &
managementCommands()
{
    static const std::vector<CommandKind> table{
        {0x12, "I/O Management Receive", checkHandleStatus, reportHandles,
         nullptr},
        {0x1D, "I/O Management Send", checkHandleUpdate, flushBeforeUpdate,
         updateHandles},
    };
    return table;
}

} // namespace gemflash::nvme
