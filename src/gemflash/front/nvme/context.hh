#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/core/log.hh"
#include "gemflash/core/stats.hh"
#include "gemflash/front/nvme/platform.hh"
#include "gemflash/front/nvme/settings.hh"

namespace gemflash::nvme
{

struct Stats : StatGroup
{
    Counter adminCommands{this, "admin_commands", "Admin commands fetched"};
    Counter ioCommands{this, "io_commands", "I/O commands fetched"};
    Counter failedCommands{this, "failed_commands",
                           "Commands that completed with an error"};
    Counter doorbells{this, "doorbells", "Doorbell writes"};
    Counter interrupts{this, "interrupts",
                       "MSI-X messages sent and INTx posts"};
    Counter dmaReads{this, "dma_reads", "Transfers from host memory"};
    Counter dmaWrites{this, "dma_writes", "Transfers to host memory"};
    Counter dmaReadBytes{
        this, "dma_read_bytes", StatUnit::Byte,
        "Commands, PRP and SGL lists, and data read from the host"};
    Counter dmaWriteBytes{this, "dma_write_bytes", StatUnit::Byte,
                          "Data and completions written to the host"};
    Counter resets{this, "resets", "Controller resets"};
    Counter hostMistakes{this, "host_mistakes",
                         "Malformed commands and register accesses"};
};

/** What every part of the controller shares. */
struct Context
{
    Context(NvmeSettings given, NvmePlatform &host)
        : settings(std::move(given)), platform(host)
    {
        settings.check();
    }

    void warn(const std::string &mistake)
    {
        ++stats.hostMistakes;
        platform.warn(mistake);
    }

    const NvmeSettings settings;
    NvmePlatform &platform;
    Stats stats;
    Log *log = nullptr;
};

} // namespace gemflash::nvme
