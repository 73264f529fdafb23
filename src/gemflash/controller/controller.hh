#pragma once

#include <optional>

#include "gemflash/controller/client.hh"
#include "gemflash/controller/zones/zone_table.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/ftl/ftl.hh"

namespace gemflash
{

/**
 * All that lies between a drive's link and its channels, as Ssd sees it. It
 * takes requests, answers them through a ControllerClient, and works the flash
 * through a FlashPath. A ControllerPlan makes it.
 */
class Controller
{
  public:
    virtual ~Controller() = default;

    /** Brings a new drive to the state that `options` names. */
    virtual void precondition(const StartOptions &options) = 0;
    /** Lists its part of a drive image. Only while not busy(). */
    virtual void visitImage(Archive &archive) = 0;
    /** Follows precondition(), or the loading of an image. */
    virtual void start(EventQueue &events) = 0;

    /** Completes a "workload" start, after start() and before any request. */
    virtual void age(AgeingLoad &load) = 0;

    /** Whether it knows that its image has data in every sector. */
    virtual bool startsFull() const { return false; }

    /** The request is one of `requests`, and stays there until it is done. */
    virtual void submit(Request &request) = 0;
    /** A write may complete before it is in flash. */
    virtual bool volatileCache() const = 0;
    /** Cheap enough to ask after every request. */
    virtual DriveHealth health() const = 0;

    virtual uint64_t freeGroups() const = 0;

    // For a scheduler, as far as the controller can tell.
    /** The die that a read of the sector would go to, or NoIndex. */
    virtual uint32_t dieOf(Sector) const { return NoIndex; }
    virtual bool writesWait() const { return false; }

    /** Only if its plan asks for host memory. */
    virtual void grantHostMemory(uint64_t /*bytes*/) {}

    /** Null unless its plan has zones. */
    virtual const ZoneTable *zones() const { return nullptr; }
    // Only if its plan has placement handles, for the present reclaim unit.
    virtual uint64_t unitsLeftFor(uint16_t /*placement*/) const { return 0; }
    virtual void renewUnitOf(uint16_t /*placement*/) {}

    /** Ends a run: writes out what it holds, and starts no more own work. */
    virtual void windDown() = 0;
    virtual bool woundDown() const = 0;
    /**
     * After windDown(), with no request outstanding: does hold(true) once all
     * data is in flash, as further collection serves no write of this run.
     */
    virtual void holdOnceStored() = 0;
    /**
     * After windDown(): the bytes that the requests since resetStats() gave
     * the dies to program. It is empty if earlier ones had left them nothing.
     */
    virtual std::optional<uint64_t> measuredBytes() const = 0;

    /** Work of its own, or for a request, is in progress. */
    virtual bool busy() const = 0;
    /** Some writes have completed, but are not in flash. */
    virtual bool holdsDirtyData() const = 0;
    /** Who waits for what, to explain a stall. */
    virtual std::string describe() const = 0;
    /** May throw a RunError that says more than the oracle's would. */
    virtual void refuseWrongRead(const Request &, uint32_t /*offset*/) {}

    /** While held, its own work pauses where a checkpoint can save it. */
    virtual void hold(bool held) = 0;
    /** No flash operation is under way, though work may be held. */
    virtual bool quiet() const = 0;
    /** Lists all its state. Only while held and quiet, with no request. */
    virtual void visitCheckpoint(Archive &archive) = 0;

    virtual void readStats(Readings &into) const = 0;
    /** Readings whose names are not fixed, so that stats.txt lacks them. */
    virtual void readProfile(Readings &) const {}
    virtual void resetStats() = 0;
    virtual void setLog(Log *to) = 0;

    /** Ssd takes each request from here, and gives it back once complete. */
    Pool<Request> requests;
};

} // namespace gemflash
