#pragma once

#include "gemflash/controller/request.hh"
#include "gemflash/core/settings.hh"
#include "gemflash/ftl/health.hh"

namespace gemflash
{

class Placement;
class ZoneTable;

constexpr uint64_t MaxTransferSectors = (1U << 30) / SectorBytes;

struct Completion
{
    BlockCommand command;
    Outcome outcome;
    /** As given to submit(). */
    uint64_t cookie;
    Time submitted;
    Time completed;
};

/** Whoever sends commands: the NVMe front end, or a workload. */
class BlockClient
{
  public:
    virtual ~BlockClient() = default;
    /** Comes from the event queue's outbox, so it may call submit(). */
    virtual void completed(const Completion &completion) = 0;
};

/** A drive as its host sees it. It takes time, but holds no bytes. */
class BlockDevice
{
  public:
    virtual ~BlockDevice() = default;

    virtual uint64_t capacitySectors() const = 0;
    /** A trim frees only the mapping units that it covers whole. */
    virtual uint32_t unitSectors() const = 0;
    /** A completed write may not be in flash until a flush. */
    virtual bool hasVolatileCache() const = 0;
    /** Cheap enough to ask after every command. */
    virtual DriveHealth health() const { return {}; }
    /** The blocks' mean erases over their endurance. It visits each one. */
    virtual double lifeUsed() const { return 0; }
    /** Where each tenant's addresses end, if they have dies of their own. */
    virtual std::vector<Sector> tenantEnds() const { return {}; }

    /** Null unless it is zoned. */
    virtual const ZoneTable *zones() const { return nullptr; }
    /** Null unless it has placement handles. */
    virtual Placement *placement() { return nullptr; }

    /** The bytes that it asks for. It has them until the host says not. */
    virtual uint64_t hostMemoryWanted() const { return 0; }
    virtual void grantHostMemory(uint64_t /*bytes*/) {}

    /**
     * Starts a command now. Any number may be outstanding. A read or write
     * moves at most MaxTransferSectors. The host link's time is included.
     */
    virtual void submit(const BlockCommand &command, BlockClient &client,
                        uint64_t cookie) = 0;
};

/** Throws InputError if the drive is zoned. `host` writes wherever it likes.
 */
inline void
refuseZones(const BlockDevice &drive, const std::string &host)
{
    if (drive.zones()) {
        refuseSetting("ftl.mapping", host + " writes in place, which zones do "
                                            "not allow; use page");
    }
}

/** The base of one that stands before another, and sees its commands pass. */
class BlockRelay : public BlockDevice
{
  public:
    explicit BlockRelay(BlockDevice &behind) : drive(behind) {}

    uint64_t capacitySectors() const override
    {
        return drive.capacitySectors();
    }
    uint32_t unitSectors() const override { return drive.unitSectors(); }
    bool hasVolatileCache() const override { return drive.hasVolatileCache(); }
    DriveHealth health() const override { return drive.health(); }
    double lifeUsed() const override { return drive.lifeUsed(); }
    std::vector<Sector> tenantEnds() const override
    {
        return drive.tenantEnds();
    }
    const ZoneTable *zones() const override { return drive.zones(); }
    Placement *placement() override { return drive.placement(); }
    uint64_t hostMemoryWanted() const override
    {
        return drive.hostMemoryWanted();
    }
    void grantHostMemory(uint64_t bytes) override
    {
        drive.grantHostMemory(bytes);
    }

  protected:
    BlockDevice &drive;
};

} // namespace gemflash
