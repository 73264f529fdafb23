#include "gemflash/host/nvme/medium.hh"

#include <algorithm>

#include "gemflash/host/nvme/subsystem.hh"

namespace gemflash::nvme
{

Medium::Medium(Subsystem &whole)
    : parts(whole), blockSectors(whole.settings.block_size / SectorBytes)
{}

void
Medium::read(Job &job, uint64_t first, uint64_t count)
{
    submit(&job, inSectors(Op::Read, first, count));
}

void
Medium::write(Job &job, uint64_t first, uint64_t count, bool fua)
{
    submit(&job, inSectors(Op::Write, first, count, fua));
}

void
Medium::writeZeroes(Job &job, uint64_t first, uint64_t count, bool fua)
{
    // Whole units are deallocated; only the ragged ends reach the flash.
    const BlockCommand all = inSectors(Op::Write, first, count, fua);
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
Medium::deallocate(Job &job, uint64_t first, uint64_t count)
{
    submit(&job, inSectors(Op::Trim, first, count));
}

void
Medium::format(Job &job, uint32_t newBlockBytes)
{
    formatSectors = newBlockBytes / SectorBytes;
    submit(&job, {Op::Trim, false, {0}, device->capacitySectors()});
}

void
Medium::flush(Job *job)
{
    submit(job, {Op::Flush, false, {0}, 0});
}

BlockCommand
Medium::inSectors(Op op, uint64_t first, uint64_t count, bool fua) const
{
    return {op, fua, {first * blockSectors}, count * blockSectors};
}

BlockCommand
Medium::wholeUnits(const BlockCommand &command) const
{
    const uint64_t unit = device->unitSectors();
    const uint64_t first = divideUp(command.first.value, unit) * unit;
    const uint64_t end = (command.first.value + command.sectors) / unit * unit;
    return {command.op, command.fua, {first}, std::max(first, end) - first};
}

void
Medium::submit(Job *job, const BlockCommand &command)
{
    if (outstanding++ == 0) {
        parts.health.becomeBusy();
    }
    if (job) {
        ++job->pending;
    }
    device->submit(command, *this, job ? job->id : NoIndex);
}

void
Medium::completed(const Completion &completion)
{
    if (--outstanding == 0) {
        parts.health.becomeIdle();
    }
    if (completion.outcome == Outcome::ReadOnly) {
        parts.health.becomeReadOnly();
    }
    if (completion.cookie != NoIndex) {
        Job &job = parts.executor[completion.cookie];
        if (completion.outcome == Outcome::Success) {
            apply(completion.command, job);
        } else {
            job.note(completion.outcome == Outcome::ReadOnly
                         ? Status::WriteToReadOnly
                         : Status::UnrecoveredRead);
        }
        if (job.queue == AdminQueue && completion.command.op == Op::Trim) {
            formatSectors = 0;
        }
        parts.executor.resume(job.id);
    }
    parts.settle();
}

void
Medium::apply(const BlockCommand &command, Job &job)
{
    const uint64_t offset = command.first.value * SectorBytes;
    const uint64_t bytes = command.sectors * SectorBytes;
    if (command.op == Op::Read) {
        store.read(offset, bytes, job.data.data());
        parts.health.countRead(command.sectors);
    } else if (command.op == Op::Write && job.data.empty()) {
        store.zero(offset, bytes);
    } else if (command.op == Op::Write) {
        if (parts.settings.keep_data) {
            store.write(offset, bytes, job.data.data());
        }
        parts.health.countWrite(command.sectors);
    } else if (command.op == Op::Trim && formatting()) {
        store.zero(offset, bytes);
        blockSectors = formatSectors;
    } else if (command.op == Op::Trim) {
        const BlockCommand freed = wholeUnits(command);
        store.zero(freed.first.value * SectorBytes,
                   freed.sectors * SectorBytes);
    }
}

void
Medium::useImage(const std::string &path, bool writeThrough)
{
    store.useImage(path, writeThrough,
                   device->capacitySectors() * SectorBytes);
}

void
Medium::visit(Archive &archive, const std::string &checkpoint)
{
    store.visit(archive, checkpoint);
    archive(blockSectors);
}

} // namespace gemflash::nvme
