#pragma once

#include "gemflash/host/block_device.hh"
#include "gemflash/host/nvme/contents.hh"
#include "gemflash/host/nvme/job.hh"

namespace gemflash::nvme
{

/** The namespace: the drive takes the time, and the store keeps the bytes. */
class Medium final : public BlockClient
{
  public:
    explicit Medium(Subsystem &whole);
    void attach(BlockDevice &drive) { device = &drive; }
    void useImage(const std::string &path, bool writeThrough);

    const BlockDevice &drive() const { return *device; }
    uint32_t blockBytes() const { return blockSectors * SectorBytes; }
    uint64_t blocks() const
    {
        return device->capacitySectors() / blockSectors;
    }
    bool holds(uint64_t first, uint64_t count) const
    {
        return first < blocks() && count <= blocks() - first;
    }

    /** These count in blocks, and add to the job's pending work. */
    void read(Job &job, uint64_t first, uint64_t count);
    void write(Job &job, uint64_t first, uint64_t count, bool fua);
    void writeZeroes(Job &job, uint64_t first, uint64_t count, bool fua);
    void deallocate(Job &job, uint64_t first, uint64_t count);
    void format(Job &job, uint32_t newBlockBytes);
    /** With no job, for a shutdown. */
    void flush(Job *job);

    bool formatting() const { return formatSectors != 0; }
    bool idle() const { return outstanding == 0; }
    uint64_t bytesHeld() const { return store.bytesHeld(); }
    void visit(Archive &archive, const std::string &checkpoint);

  private:
    BlockCommand inSectors(Op op, uint64_t first, uint64_t count,
                           bool fua = false) const;
    /** The part of a command that covers mapping units whole. */
    BlockCommand wholeUnits(const BlockCommand &command) const;
    void submit(Job *job, const BlockCommand &command);
    void completed(const Completion &completion) override;
    void apply(const BlockCommand &command, Job &job);

    Subsystem &parts;
    BlockDevice *device = nullptr;
    Contents store;
    uint32_t blockSectors;
    /** The block size to come, while a format is under way. */
    uint32_t formatSectors = 0;
    uint32_t outstanding = 0;
};

} // namespace gemflash::nvme
