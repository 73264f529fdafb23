#pragma once

#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/drive/block_device.hh"
#include "gemflash/front/nvme/contents.hh"
#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

/** A namespace: a range of the drive's sectors, with one block size. */
struct Namespace
{
    Sector first;
    uint64_t sectors;
    uint32_t blockSectors;
    /** During a Format NVM, the new block size in sectors. Otherwise 0. */
    uint32_t formatSectors = 0;
    bool zoned = false;

    uint32_t blockBytes() const { return blockSectors * SectorBytes; }
    uint64_t blocks() const { return sectors / blockSectors; }
    bool holds(uint64_t block, uint64_t count) const
    {
        return block < blocks() && count <= blocks() - block;
    }
    bool formatting() const { return formatSectors != 0; }
};

/**
 * Carries out I/O on the namespaces. The drive decides how long it takes, and
 * Contents stores the data.
 */
class Medium final : public BlockClient
{
  public:
    explicit Medium(Subsystem &whole) : parts(whole) {}
    /** Throws InputError if the drive cannot hold the namespaces. */
    void attach(BlockDevice &drive);
    void useImage(const std::string &path, bool writeThrough);

    const BlockDevice &drive() const { return *device; }
    void grantHostMemory(uint64_t bytes) { device->grantHostMemory(bytes); }
    Placement *placement() const { return device->placement(); }
    uint32_t count() const { return spaces.size(); }
    /** Null if there is no such namespace. */
    const Namespace *find(uint32_t nsid) const
    {
        return nsid - 1 < spaces.size() ? &spaces[nsid - 1] : nullptr;
    }

    /**
     * `first` and `count` are in blocks of the job's namespace. Each call
     * submits drive commands that the job then waits for.
     */
    void read(Job &job, uint64_t first, uint64_t count);
    void write(Job &job, uint64_t first, uint64_t count, bool fua);
    void writeZeroes(Job &job, uint64_t first, uint64_t count, bool fua);
    void append(Job &job, uint64_t first, uint64_t count, bool fua);
    void manageZone(Job &job, uint32_t zone, Op action);
    void deallocate(Job &job, uint64_t first, uint64_t count);
    void format(Job &job, uint32_t nsid, uint32_t newBlockBytes);
    /** `job` is null for the flush of a shutdown. */
    void flush(Job *job);

    bool idle() const { return outstanding == 0; }
    uint64_t bytesHeld() const { return contents.bytesHeld(); }
    void visit(Archive &archive, const std::string &checkpoint);

  private:
    void layOutZones(const ZoneLayout &zones);
    void layOutEqually();
    BlockCommand inSectors(const Job &job, Op op, uint64_t first,
                           uint64_t count, bool fua = false) const;
    /** The part of a command that covers mapping units whole. */
    BlockCommand wholeUnits(const BlockCommand &command) const;
    uint16_t tenantOf(const Job &job) const;
    void submit(Job *job, BlockCommand command);
    void completed(const Completion &completion) override;
    void endFormat(const Completion &completion);
    void apply(const BlockCommand &command, Job &job);
    void compare(uint64_t offset, Job &job) const;

    Subsystem &parts;
    BlockDevice *device = nullptr;
    Contents contents;
    /** From NSID 1 on. They lie end to end. */
    std::vector<Namespace> spaces;
    bool byNamespace = false;
    uint32_t outstanding = 0;
};

} // namespace gemflash::nvme
