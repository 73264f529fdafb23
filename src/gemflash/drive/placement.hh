#pragma once

#include "gemflash/controller/plan.hh"
#include "gemflash/media/data_owners.hh"

namespace gemflash
{

/** Flexible Data Placement as a host sees it, and each handle's counts. */
class Placement
{
  public:
    /** In bytes. Resetting the statistics leaves them. */
    struct Totals
    {
        uint64_t written = 0;
        uint64_t programmed = 0;
        uint64_t erased = 0;
    };

    Placement(const ControllerPlan &plan, Controller &below, FlashPath &flash);

    /** What the placement's present reclaim unit can still take. */
    uint64_t sectorsLeft(uint16_t placement) const
    {
        return controller.unitsLeftFor(placement) * geometry.unitSectors;
    }
    /** Its next write that reaches flash begins a fresh reclaim unit. */
    void renew(uint16_t placement) { controller.renewUnitOf(placement); }
    Totals totals() const;

    /** A write whose placement is unknown is given handle 0. */
    void begin(BlockCommand &write);
    void end(const Request &write);

    void readStats(Readings &into) const { stats.read(into, "fdp."); }
    /** The table "handles". */
    void readSeries(Readings &into) const;
    void resetStats();
    void visit(Archive &archive);

    const PlacementLayout layout;

  private:
    const Geometry &geometry;
    Controller &controller;
    FlashPath &path;
    StatGroup stats;
    Counter unknown{&stats, "unknown_handles",
                    "Writes that named no known handle, and so took handle 0"};
    /** By handle. */
    std::vector<uint64_t> bytesWritten;
    DataOwners owners;
    uint64_t everWritten = 0;
};

} // namespace gemflash
