#pragma once

#include "gemflash/core/log.hh"
#include "gemflash/ftl/ageing_load.hh"
#include "gemflash/ftl/ftl_stats.hh"
#include "gemflash/ftl/health.hh"
#include "gemflash/ftl/start_options.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

class EventQueue;
class ZoneStore;

/** One unit's new contents, which stay in place until unitWritten(). */
struct UnitWrite
{
    Unit unit;
    /** The client's own name for this write. */
    uint32_t token;
    Issuer issuer;
    /** Null unless in verify mode. */
    const Tag *tags;
    /** Its contents were lost, so reads of it must fail. */
    bool lost;
    /** What streamOf() said. */
    uint16_t stream = 0;
};

/** Whoever uses an FTL: it hears how its reads and writes end. */
class FtlClient
{
  public:
    virtual ~FtlClient() = default;
    virtual void unitsRead(const FlashOp &read) = 0;
    /** False once a later write or trim has replaced this write. */
    virtual bool isCurrent(uint32_t token) const = 0;
    /** If the program `failed`, the client must write the unit again. */
    virtual void unitWritten(uint32_t token, const FlashOp &program) = 0;
    /** Follows a program, new room, or the drive's turning read-only. */
    virtual void writesChanged() = 0;
    /** The host's requests that are in the drive. */
    virtual uint32_t requestsInDrive() const { return 0; }
};

/**
 * A flash translation layer, as the controller sees it. Nothing that these
 * calls start runs before dispatch(), and none of them reports to the client:
 * reports come from finished(), or from the FTL's own events.
 */
class Ftl : public TransactionSink
{
  public:
    /** Brings a new drive to the state that `options` names. */
    virtual void precondition(const StartOptions &options) = 0;
    /** Lists what a drive image holds. Only while not busy(). */
    virtual void visit(Archive &archive) = 0;
    /** Follows precondition(), or the loading of an image. */
    virtual void start(EventQueue &events) = 0;
    /**
     * Completes a "workload" start, after start() and before any request. An
     * FTL that leaves this out takes that start for a fill.
     */
    virtual void age(AgeingLoad & /*load*/) {}
    /** Lists all its state. Only after start(), while held and quiet(). */
    virtual void visitCheckpoint(Archive &archive) = 0;
    /**
     * Version 1 of the checkpoint kept these among the controller's state: by
     * domain, the victim whose search was paid for and the group to reclaim.
     */
    virtual void adoptVersion1(const std::vector<uint32_t> & /*searched*/,
                               const std::vector<uint32_t> & /*reclaiming*/)
    {}

    /** False if the unit holds nothing; then no unitsRead() follows. */
    virtual bool read(Unit unit, uint64_t token, Issuer issuer) = 0;
    /**
     * Optional, for speed: as read() for each unit until `end`. It may stop at
     * any unit, and returns the first that it did not read.
     */
    virtual Unit readRun(Unit first, Unit /*end*/, uint64_t /*token*/,
                         Issuer /*issuer*/)
    {
        return first;
    }
    /** Optional, for a scheduler: where a read of the unit would go. */
    virtual Slot slotOf(Unit /*unit*/) const { return Unmapped; }
    /**
     * Only if its plan has several streams(): the one that a write joins. The
     * client gathers a program unit for each stream apart.
     */
    virtual uint32_t streamOf(Unit /*unit*/, Issuer /*issuer*/) { return 0; }
    /**
     * Is offered at most one program unit, and returns how many units it took
     * from the front. After 0, the client waits for writesChanged().
     */
    virtual size_t write(const UnitWrite *units, size_t count) = 0;
    /** Whether the host's writes must ask admit() before they are buffered. */
    virtual bool pacesWrites() const { return false; }
    /**
     * A write of `units` to one of the plan's `sets` is let in, with the share
     * `backlog` of the buffer waiting for flash. Returns when the next may be.
     */
    virtual Time admit(uint32_t /*set*/, uint64_t /*units*/,
                       double /*backlog*/)
    {
        return 0;
    }
    /** The host lends so much of its plan's `hostMemory`, from now on. */
    virtual void grantHostMemory(uint64_t /*bytes*/) {}

    /** Only if its plan has zones. Their writes do not come to write(). */
    virtual ZoneStore *zoneStore() { return nullptr; }
    // Only if its plan has placement handles, for the present reclaim unit.
    virtual uint64_t slotsLeftFor(uint16_t /*placement*/) const { return 0; }
    virtual void renewUnitOf(uint16_t /*placement*/) {}

    virtual void trim(Unit unit) = 0;
    /** Optional, for speed: as trim() for each unit until `end`. */
    virtual void trimRange(Unit first, Unit end)
    {
        for (Unit unit = first; unit < end; unit = unit + 1) {
            trim(unit);
        }
    }
    virtual void dispatch() = 0;

    virtual bool readOnly() const = 0;
    virtual DriveHealth health() const = 0;
    virtual uint64_t freeGroups() const { return 0; }
    /** Starts no more background work, as the run is ending. */
    virtual void park() = 0;
    virtual bool busy() const = 0;

    /** While held, its own work pauses where a checkpoint can save it. */
    virtual void hold(bool held) = 0;
    /** No flash operation is under way, though work may be held. */
    virtual bool quiet() const = 0;
    /** What is being waited for, to explain a stall. */
    virtual std::string describe() const = 0;

    /** The one whose `stats` and `log` the controller uses. */
    virtual Ftl &worker() { return *this; }

    /** Add its own as members: `Counter merges{&stats, "merges", "..."};` */
    FtlStats stats;
    Log *log = nullptr;
};

} // namespace gemflash
