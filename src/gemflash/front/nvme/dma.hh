#pragma once

#include "gemflash/core/pool.hh"
#include "gemflash/front/nvme/context.hh"

namespace gemflash::nvme
{

/** Starts DMA transfers, and remembers whom to tell when each one ends. */
class Dma
{
  public:
    enum class Kind : uint8_t
    {
        Commands,
        Completions,
        Job
    };

    struct Owner
    {
        Kind kind;
        /** The id of the submission queue, completion queue or job. */
        uint32_t index;
    };

    explicit Dma(Context &shared) : context(shared) {}

    void read(Owner owner, uint64_t address, uint32_t bytes, void *into)
    {
        ++context.stats.dmaReads;
        context.stats.dmaReadBytes += bytes;
        context.platform.dmaRead(address, bytes, static_cast<uint8_t *>(into),
                                 open(owner));
    }

    void write(Owner owner, uint64_t address, uint32_t bytes, const void *from)
    {
        ++context.stats.dmaWrites;
        context.stats.dmaWriteBytes += bytes;
        context.platform.dmaWrite(
            address, bytes, static_cast<const uint8_t *>(from), open(owner));
    }

    Owner finish(uint32_t token)
    {
        Transfer &transfer = transfers[token];
        transfers.give(transfer);
        return transfer.owner;
    }

    bool idle() const { return transfers.inUse() == 0; }

  private:
    struct Transfer
    {
        uint32_t id;
        Owner owner;
    };

    uint32_t open(Owner owner)
    {
        Transfer &transfer = transfers.take();
        transfer.owner = owner;
        return transfer.id;
    }

    Context &context;
    Pool<Transfer> transfers;
};

} // namespace gemflash::nvme
