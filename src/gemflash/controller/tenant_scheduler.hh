#pragma once

#include "gemflash/controller/request.hh"
#include "gemflash/core/policy.hh"

namespace gemflash
{

/** A host's request, as a scheduler knows it. */
struct Arrival
{
    /** Names it until it completes. These are small numbers, and recur. */
    uint32_t id;
    uint16_t tenant;
    Op op;
    uint64_t bytes;
    Time arrived;
    /** For a read, the die with its first unit, if known; else NoIndex. */
    uint32_t die;
};

/** The drive behind the scheduler. */
class DriveQueues
{
  public:
    virtual ~DriveQueues() = default;
    /** Flash operations that are queued or running in the die. */
    virtual uint32_t load(uint32_t die) const = 0;
    /** Writes that were let in are waiting for the buffer, or for pacing. */
    virtual bool writesWait() const = 0;

    uint32_t dies = 0;
    uint32_t pageBytes = 0;
    /** About how many reads, and programs, the flash can work on at once. */
    double readsAtOnce = 0;
    double programsAtOnce = 0;
};

/**
 * Holds the tenants' requests in the host's queues, and chooses when each goes
 * into the drive, in any order.
 */
class TenantScheduler : public PolicyBase
{
  public:
    static constexpr uint32_t Wait = NoIndex;

    /** If not, every request goes in at once, and nothing else is asked. */
    virtual bool holdsRequests() const { return true; }

    virtual void arrived(const Arrival &request) = 0;
    /**
     * The id of a request that waits, or Wait. It is asked after each arrival
     * and completion, until it says Wait. An empty drive cannot be left to.
     */
    virtual uint32_t next(Time now, const DriveQueues &drive) = 0;
    virtual void completed(const Arrival & /*request*/, Time /*now*/) {}
};

} // namespace gemflash
