#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash::nvme
{

// Names in capitals are those of the NVM Express Base Specification 1.4.

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "queue entries are copied as they lie in memory");

constexpr uint32_t Version = 0x00010400;
/** The only memory page size that CAP offers. */
constexpr uint32_t PageBytes = 4096;
constexpr uint16_t AdminQueue = 0;
/** The admin queue and the most that nvme.io_queues allows. */
constexpr uint32_t MaxQueues = 128;
constexpr uint32_t AllNamespaces = 0xFFFFFFFF;

/** The command set identifier (CSI) of zoned namespaces. NVM's is 0. */
constexpr uint32_t ZonedCommandSet = 2;

using Bytes = std::vector<uint8_t>;

/** Bits `high` down to `low`, as the specification numbers them. */
constexpr uint32_t
bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ~0U >> (31 - high + low);
}

constexpr bool
bit(uint32_t word, unsigned index)
{
    return (word >> index & 1) != 0;
}

/** The status code type in the upper byte and the code in the lower. */
enum class Status : uint16_t
{
    Success = 0x000,
    InvalidOpcode = 0x001,
    InvalidField = 0x002,
    AbortRequested = 0x007,
    InvalidNamespace = 0x00B,
    SequenceError = 0x00C,
    InvalidSglSegment = 0x00D,
    InvalidSglCount = 0x00E,
    InvalidSglLength = 0x00F,
    InvalidSglType = 0x011,
    InvalidPrpOffset = 0x013,
    WriteProtected = 0x020,
    LbaOutOfRange = 0x080,
    FormatInProgress = 0x084,
    InvalidCompletionQueue = 0x100,
    InvalidQueueId = 0x101,
    InvalidQueueSize = 0x102,
    TooManyAborts = 0x103,
    TooManyEventRequests = 0x105,
    InvalidVector = 0x108,
    InvalidLogPage = 0x109,
    InvalidFormat = 0x10A,
    InvalidQueueDeletion = 0x10C,
    FeatureNotSaveable = 0x10D,
    FeatureNotChangeable = 0x10E,
    WriteToReadOnly = 0x182,
    ZoneBoundary = 0x1B8,
    ZoneFull = 0x1B9,
    ZoneReadOnly = 0x1BA,
    ZoneOffline = 0x1BB,
    ZoneInvalidWrite = 0x1BC,
    TooManyActiveZones = 0x1BD,
    TooManyOpenZones = 0x1BE,
    InvalidZoneTransition = 0x1BF,
    UnrecoveredRead = 0x281,
    CompareFailure = 0x285
};

const char *describe(Status status);
/** Whether the status means a driver's mistake, and not a normal failure. */
bool isMistake(Status status);
/** A completion's upper half-word: the status, More and Do Not Retry. */
uint16_t statusField(Status status);

struct Command
{
    uint8_t opcode;
    /**
     * Holds FUSE (fused operation) and PSDT (PRP or SGL for data transfer).
     */
    uint8_t flags;
    uint16_t id;
    uint32_t nsid;
    uint64_t reserved;
    uint64_t metadata;
    /** With an SGL, these two together are its first descriptor. */
    uint64_t prp1;
    uint64_t prp2;
    uint32_t cdw10, cdw11, cdw12, cdw13, cdw14, cdw15;

    void visit(Archive &archive)
    {
        archive(opcode, flags, id, nsid, reserved, metadata, prp1, prp2, cdw10,
                cdw11, cdw12, cdw13, cdw14, cdw15);
    }
};
static_assert(sizeof(Command) == 64);

struct CompletionEntry
{
    uint32_t result;
    uint32_t resultHigh;
    uint16_t queueHead;
    uint16_t queue;
    uint16_t commandId;
    /** The phase tag is bit 0. */
    uint16_t status;

    void visit(Archive &archive)
    {
        archive(result, resultHigh, queueHead, queue, commandId, status);
    }
};
static_assert(sizeof(CompletionEntry) == 16);

/**
 * A little-endian number at an offset in one of the specification's data
 * structures. Any bytes beyond the eighth are zero.
 */
struct Field
{
    uint32_t offset;
    uint32_t bytes;
    uint64_t value;
};

void put(Bytes &into, std::initializer_list<Field> fields);
/** Pads with spaces, or cuts, to `bytes`. */
void putText(Bytes &into, uint32_t offset, size_t bytes, std::string text);

} // namespace gemflash::nvme
