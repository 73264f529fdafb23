#pragma once

#include "gemflash/front/nvme/data_walk.hh"

namespace gemflash::nvme
{

struct Job;
struct Subsystem;

/** A row of a command set's table. Any of its steps may be null. */
struct CommandKind
{
    uint8_t opcode;
    const char *name;
    /** Validates the command and sets Job::bytes, before any data moves. */
    Status (*check)(Subsystem &, Job &);
    /** Runs once the host's data is here. It may submit work to the drive. */
    Status (*execute)(Subsystem &, Job &);
    /**
     * Whether the command can complete. Once its drive work is done, this is
     * called after every event until it returns true.
     */
    bool (*conclude)(Subsystem &, Job &);

    /** The opcode's low bits give the direction of the data. */
    bool receives() const { return bit(opcode, 0); }
    bool sends() const { return bit(opcode, 1); }
};

const std::vector<CommandKind> &adminCommands();
const std::vector<CommandKind> &ioCommands();
/** On a zoned namespace, these add to the I/O commands and replace some. */
const std::vector<CommandKind> &zoneCommands();
// With placement handles, these add to the admin and the I/O commands.
const std::vector<CommandKind> &directiveCommands();
const std::vector<CommandKind> &managementCommands();

/** A command between its fetch and its completion. */
struct Job
{
    /** What comes next, once nothing is pending. */
    enum class Step : uint8_t
    {
        Check,
        FetchList,
        TakeList,
        Execute,
        Conclude,
        Complete,
        Free
    };

    uint32_t id = 0;
    uint16_t queue = 0;
    Command command{};
    const CommandKind *kind = nullptr;
    Step step = Step::Free;
    /** Transfers and drive commands under way. */
    uint32_t pending = 0;
    Status status = Status::Success;
    /** Dwords 0 and 1 of the completion. */
    uint32_t result = 0;
    uint32_t resultHigh = 0;
    /** Jobs are numbered in the order in which they were fetched. */
    uint64_t serial = 0;
    uint32_t bytes = 0;
    /** For the error log: the first block at fault, if any is known. */
    uint64_t failedBlock = 0;
    PrpWalk prp;
    SglWalk sgl;
    Bytes data;

    /** From the command's PSDT field (PRP or SGL for data transfer). */
    bool usesSgl() const { return bits(command.flags, 7, 6) != 0; }
    DataWalk &walk() { return usesSgl() ? static_cast<DataWalk &>(sgl) : prp; }

    /** The first failure is the one reported. */
    void note(Status outcome)
    {
        if (status == Status::Success) {
            status = outcome;
        }
    }

    uint64_t firstBlock() const
    {
        return uint64_t(command.cdw11) << 32 | command.cdw10;
    }
};

} // namespace gemflash::nvme
