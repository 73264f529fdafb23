#include "gemflash/front/nvme/medium.hh"

#include <algorithm>
#include <numeric>

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

void
Medium::attach(BlockDevice &drive)
{
    device = &drive;
    byNamespace = parts.settings.tenants == "namespace";
    if (const ZoneTable *zones = drive.zones()) {
        layOutZones(zones->layout);
    } else {
        layOutEqually();
    }
    // Until the host enables its memory buffer, the drive has none.
    drive.grantHostMemory(0);
}

void
Medium::layOutZones(const ZoneLayout &zones)
{
    if (parts.settings.namespaces > 1) {
        refuseSetting("nvme.namespaces",
                      "the zones are one namespace; use 1, and "
                      "zns.conventional for a second");
    }
    const auto blockSectors =
        uint32_t(parts.settings.block_size / SectorBytes);
    if (zones.first.value > 0) {
        spaces.push_back({{}, zones.first.value, blockSectors});
    }
    spaces.push_back({zones.first, zones.count * zones.size, blockSectors, 0,
                      /*zoned=*/true});
}

void
Medium::layOutEqually()
{
    const BlockDevice &drive = *device;
    const uint32_t count = parts.settings.namespaces;
    uint64_t sectors = drive.capacitySectors() / count;
    if (count > 1) {
        // Round down, so that no mapping unit and no block of either size
        // straddles two namespaces.
        const uint64_t grain =
            std::lcm(drive.unitSectors(), PageBytes / SectorBytes);
        sectors -= sectors % grain;
        if (sectors == 0) {
            refuseSetting(
                "nvme.namespaces",
                gemflash::format(
                    "the drive has room for only %lu",
                    std::max<uint64_t>(drive.capacitySectors() / grain, 1)));
        }
    }
    const std::vector<Sector> ends = drive.tenantEnds();
    Sector first;
    for (uint64_t index = 0; index < count; ++index) {
        const Sector end =
            ends.size() == count ? ends[index] : first + sectors;
        spaces.push_back({first, end - first,
                          uint32_t(parts.settings.block_size / SectorBytes)});
        first = end;
    }
}

void
Medium::useImage(const std::string &path, bool writeThrough)
{
    if (spaces[0].zoned) {
        throw InputError(path + ": zones cannot start from a disk image; add "
                                "zns.conventional to hold it");
    }
    contents.useImage(path, writeThrough, spaces[0].sectors * SectorBytes);
}

void
Medium::read(Job &job, uint64_t first, uint64_t count)
{
    submit(&job, inSectors(job, Op::Read, first, count));
}

void
Medium::write(Job &job, uint64_t first, uint64_t count, bool fua)
{
    submit(&job, inSectors(job, Op::Write, first, count, fua));
}

void
Medium::writeZeroes(Job &job, uint64_t first, uint64_t count, bool fua)
{
    // Whole mapping units are trimmed. Only the partial units at the ends are
    // written to flash.
    const BlockCommand all = inSectors(job, Op::Write, first, count, fua);
    const BlockCommand middle = wholeUnits(all);
    if (middle.sectors == 0) {
        submit(&job, all);
        return;
    }
    const Sector after = middle.first + middle.sectors;
    for (const BlockCommand &part :
         {BlockCommand{Op::Write, fua, all.first, middle.first - all.first},
          BlockCommand{Op::Trim, false, middle.first, middle.sectors},
          BlockCommand{Op::Write, fua, after,
                       all.first + all.sectors - after}}) {
        if (part.sectors > 0) {
            submit(&job, part);
        }
    }
}

void
Medium::append(Job &job, uint64_t first, uint64_t count, bool fua)
{
    submit(&job, inSectors(job, Op::Append, first, count, fua));
}

void
Medium::manageZone(Job &job, uint32_t zone, Op action)
{
    submit(&job, {action, false, device->zones()->layout.startOf(zone), 0});
}

void
Medium::deallocate(Job &job, uint64_t first, uint64_t count)
{
    submit(&job, inSectors(job, Op::Trim, first, count));
}

void
Medium::format(Job &job, uint32_t nsid, uint32_t newBlockBytes)
{
    Namespace &space = spaces[nsid - 1];
    space.formatSectors = newBlockBytes / SectorBytes;
    const ZoneTable *zones = device->zones();
    for (uint32_t id = 0; space.zoned && id < zones->layout.count; ++id) {
        if ((*zones)[id].state != ZoneState::Empty &&
            !(*zones)[id].hasFailed()) {
            manageZone(job, id, Op::Reset);
        }
    }
    // The trim's end is the format's. Later writes wait for their zones'
    // resets.
    submit(&job,
           {Op::Trim, false, space.first, space.zoned ? 0 : space.sectors});
}

void
Medium::flush(Job *job)
{
    submit(job, {Op::Flush, false, {0}, 0});
}

BlockCommand
Medium::inSectors(const Job &job, Op op, uint64_t first, uint64_t count,
                  bool fua) const
{
    const Namespace &space = *find(job.command.nsid);
    return {op, fua, space.first + first * space.blockSectors,
            count * space.blockSectors};
}

BlockCommand
Medium::wholeUnits(const BlockCommand &command) const
{
    const uint64_t unit = device->unitSectors();
    const uint64_t first = divideUp(command.first.value, unit) * unit;
    const uint64_t end = (command.first.value + command.sectors) / unit * unit;
    return {command.op, command.fua, {first}, std::max(first, end) - first};
}

/** Tenants count from 0. Work that belongs to none goes as the first's. */
uint16_t
Medium::tenantOf(const Job &job) const
{
    const uint32_t nsid = job.command.nsid;
    const uint32_t number = !byNamespace ? job.queue : find(nsid) ? nsid : 0;
    return number > 0 ? number - 1 : 0;
}

void
Medium::submit(Job *job, BlockCommand command)
{
    if (outstanding++ == 0) {
        parts.health.becomeBusy();
    }
    if (job) {
        ++job->pending;
        command.issuer.tenant = tenantOf(*job);
        if (command.op == Op::Write && job->kind->receives()) {
            command.issuer.placement = parts.placer.placementFor(job->command);
        }
    }
    device->submit(command, *this, job ? job->id : NoIndex);
}

void
Medium::completed(const Completion &completion)
{
    if (--outstanding == 0) {
        parts.health.becomeIdle();
    }
    parts.health.reviewWarnings();
    if (completion.cookie != NoIndex) {
        Job &job = parts.executor[completion.cookie];
        const Op op = completion.command.op;
        if (job.queue == AdminQueue && op == Op::Trim) {
            endFormat(completion);
        } else if (completion.outcome == Outcome::Success) {
            apply(completion.command, job);
        }
        if (completion.outcome == Outcome::ReadOnly) {
            // Only commands that name blocks may return Attempted Write to
            // Read Only Range.
            job.note(job.queue == AdminQueue || op == Op::Flush
                         ? Status::WriteProtected
                         : Status::WriteToReadOnly);
        } else if (completion.outcome == Outcome::MediaError) {
            job.note(Status::UnrecoveredRead);
        } else if (completion.outcome != Outcome::Success) {
            GEMFLASH_CHECK(completion.outcome <= Outcome::BadTransition);
            job.note(Status(uint32_t(Status::ZoneBoundary) +
                            uint32_t(completion.outcome) -
                            uint32_t(Outcome::ZoneBoundary)));
        }
        parts.executor.resume(job.id);
    }
    parts.settle();
}

void
Medium::endFormat(const Completion &completion)
{
    Namespace &space =
        *std::find_if(spaces.begin(), spaces.end(), [&](const Namespace &one) {
            return one.first == completion.command.first;
        });
    if (completion.outcome == Outcome::Success) {
        contents.zero(space.first.value * SectorBytes,
                      space.sectors * SectorBytes);
        space.blockSectors = space.formatSectors;
    }
    space.formatSectors = 0;
}

void
Medium::apply(const BlockCommand &command, Job &job)
{
    const uint64_t offset = command.first.value * SectorBytes;
    const uint64_t bytes = command.sectors * SectorBytes;
    if (command.op == Op::Read) {
        if (job.kind->receives()) {
            compare(offset, job);
        } else {
            contents.read(offset, bytes, job.data.data());
        }
        parts.health.countRead(command.sectors);
    } else if (command.op == Op::Write && !job.kind->receives()) {
        contents.zero(offset, bytes);
    } else if (command.op == Op::Write) {
        if (parts.settings.keep_data) {
            contents.write(offset, bytes, job.data.data());
        }
        parts.health.countWrite(command.sectors);
        if (command.appends) {
            const Namespace &space = *find(job.command.nsid);
            const uint64_t block =
                (command.first - space.first) / space.blockSectors;
            job.result = uint32_t(block);
            job.resultHigh = block >> 32;
        }
    } else if (command.op == Op::Reset) {
        contents.zero(offset, device->zones()->layout.capacity * SectorBytes);
    } else if (command.op == Op::Trim) {
        const BlockCommand freed = wholeUnits(command);
        contents.zero(freed.first.value * SectorBytes,
                      freed.sectors * SectorBytes);
    }
}

void
Medium::compare(uint64_t offset, Job &job) const
{
    Bytes held(job.data.size());
    contents.read(offset, held.size(), held.data());
    const size_t same =
        std::mismatch(held.begin(), held.end(), job.data.begin()).first -
        held.begin();
    if (same < held.size()) {
        job.note(Status::CompareFailure);
        job.failedBlock += same / find(job.command.nsid)->blockBytes();
    }
}

void
Medium::visit(Archive &archive, const std::string &checkpoint)
{
    contents.visit(archive, checkpoint);
    for (Namespace &space : spaces) {
        archive(space.blockSectors);
    }
}

} // namespace gemflash::nvme
