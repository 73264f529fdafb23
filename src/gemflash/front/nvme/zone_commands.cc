// The Zoned Namespace Command Set.

#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/front/nvme/io_checks.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

namespace
{

constexpr uint32_t ReportEntryBytes = 64;

const ZoneTable &
zonesOf(const Subsystem &parts)
{
    return *parts.medium.drive().zones();
}

uint64_t
blocksPerZone(const Subsystem &parts, const Job &job)
{
    return zonesOf(parts).layout.size / namespaceOf(parts, job).blockSectors;
}

uint32_t
zoneNamedBy(const Subsystem &parts, const Job &job)
{
    return job.firstBlock() / blocksPerZone(parts, job);
}

Status
checkZone(Subsystem &parts, Job &job)
{
    job.failedBlock = job.firstBlock();
    const Status status = checkNamespace(parts, job);
    return status != Status::Success ||
                   namespaceOf(parts, job).holds(job.firstBlock(), 1)
               ? status
               : Status::LbaOutOfRange;
}

Status
checkStartOfZone(const Subsystem &parts, const Job &job, Status soFar)
{
    return soFar != Status::Success ||
                   job.firstBlock() % blocksPerZone(parts, job) == 0
               ? soFar
               : Status::InvalidField;
}

Status
checkAppend(Subsystem &parts, Job &job)
{
    return checkStartOfZone(parts, job, checkTransfer(parts, job));
}

Status
append(Subsystem &parts, Job &job)
{
    parts.medium.append(job, job.firstBlock(), blockCount(job),
                        writesThrough(parts, job));
    return Status::Success;
}

/**
 * A zone's writes reach the drive in the order of their fetching, though their
 * data may come in another. Write Zeroes is one of them.
 */
bool
writeInTurn(Subsystem &parts, Job &job)
{
    const uint64_t blocks = blocksPerZone(parts, job);
    if (parts.executor.find([&](const Job &other) {
            return other.serial < job.serial && other.kind &&
                   other.kind->conclude == writeInTurn &&
                   other.step < Job::Step::Complete &&
                   other.status == Status::Success &&
                   other.firstBlock() / blocks == job.firstBlock() / blocks;
        })) {
        return false;
    }
    parts.medium.write(job, job.firstBlock(), blockCount(job),
                       writesThrough(parts, job));
    return true;
}

bool
selectsAll(const Job &job)
{
    return bit(job.command.cdw13, 8);
}

Status
checkSend(Subsystem &parts, Job &job)
{
    const uint32_t action = bits(job.command.cdw13, 7, 0);
    const Status status =
        selectsAll(job) ? checkNamespace(parts, job)
                        : checkStartOfZone(parts, job, checkZone(parts, job));
    return status != Status::Success || (action >= 1 && action <= 5)
               ? status
               : Status::InvalidField;
}

bool
isAmongAll(const ZoneTable::Zone &zone, Op action)
{
    switch (action) {
        case Op::Close:
            return zone.isOpen();
        case Op::Finish:
            return zone.isActive();
        case Op::Open:
            return zone.state == ZoneState::Closed;
        case Op::Reset:
            return zone.isActive() || zone.state == ZoneState::Full;
        default:
            return zone.state == ZoneState::ReadOnly;
    }
}

Status
sendToZones(Subsystem &parts, Job &job)
{
    constexpr std::array Actions{Op::Close, Op::Finish, Op::Open, Op::Reset,
                                 Op::Offline};
    const Op action = Actions[bits(job.command.cdw13, 7, 0) - 1];
    const ZoneTable &zones = zonesOf(parts);
    if (!selectsAll(job)) {
        parts.medium.manageZone(job, zoneNamedBy(parts, job), action);
        return Status::Success;
    }
    std::vector<uint32_t> chosen;
    uint32_t explicitlyOpen = 0;
    for (uint32_t id = 0; id < zones.layout.count; ++id) {
        explicitlyOpen += zones[id].state == ZoneState::ExplicitlyOpen;
        if (isAmongAll(zones[id], action)) {
            chosen.push_back(id);
        }
    }
    // If not all of them can be opened, none is.
    if (action == Op::Open && zones.layout.maxOpen > 0 &&
        explicitlyOpen + chosen.size() > zones.layout.maxOpen) {
        return Status::TooManyOpenZones;
    }
    for (const uint32_t id : chosen) {
        parts.medium.manageZone(job, id, action);
    }
    return Status::Success;
}

Status
checkReceive(Subsystem &parts, Job &job)
{
    const uint64_t bytes = (uint64_t(job.command.cdw12) + 1) * 4;
    const Status status = checkZone(parts, job);
    // An extended report needs descriptor extensions, which are not offered.
    if (status == Status::Success &&
        (bytes > parts.settings.max_transfer || bytes < ReportEntryBytes ||
         bits(job.command.cdw13, 7, 0) != 0 ||
         bits(job.command.cdw13, 15, 8) > 7)) {
        return Status::InvalidField;
    }
    job.bytes = bytes;
    return status;
}

Status
reportZones(Subsystem &parts, Job &job)
{
    constexpr std::array Filters{
        ZoneState::Empty,          ZoneState::ImplicitlyOpen,
        ZoneState::ExplicitlyOpen, ZoneState::Closed,
        ZoneState::Full,           ZoneState::ReadOnly,
        ZoneState::Offline};
    const ZoneTable &zones = zonesOf(parts);
    const uint32_t filter = bits(job.command.cdw13, 15, 8);
    const uint32_t sectors = namespaceOf(parts, job).blockSectors;
    const uint32_t room = job.bytes / ReportEntryBytes - 1;
    const bool countsOnlyThose = bit(job.command.cdw13, 16);
    uint32_t count = 0;
    for (uint32_t id = zoneNamedBy(parts, job);
         id < zones.layout.count && (count < room || !countsOnlyThose); ++id) {
        if ((filter > 0 && zones[id].state != Filters[filter - 1]) ||
            ++count > room) {
            continue;
        }
        const uint32_t at = count * ReportEntryBytes;
        const uint64_t start = id * blocksPerZone(parts, job);
        // clang-format off
        put(job.data, {
            {at, 1, 2},                                   // ZT: sequential
            {at + 1, 1, uint64_t(zones[id].state) << 4},  // ZS
            {at + 8, 8, zones.layout.capacity / sectors}, // ZCAP
            {at + 16, 8, start},                          // ZSLBA
            {at + 24, 8, start + zones.pointerOf(id) / sectors},
        });
        // clang-format on
    }
    put(job.data, {{0, 8, count}});
    return Status::Success;
}

} // namespace

const std::vector<CommandKind> &
zoneCommands()
{
    static const std::vector<CommandKind> table{
        {0x01, "Write", checkTransfer, nullptr, writeInTurn},
        {0x08, "Write Zeroes", checkBlocks, nullptr, writeInTurn},
        {0x79, "Zone Management Send", checkSend, sendToZones, nullptr},
        {0x7A, "Zone Management Receive", checkReceive, reportZones, nullptr},
        {0x7D, "Zone Append", checkAppend, append, nullptr},
    };
    return table;
}

} // namespace gemflash::nvme
