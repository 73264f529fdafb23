#include "gemflash/drive/placement.hh"

#include <numeric>

#include "gemflash/drive/series.hh"

namespace gemflash
{

Placement::Placement(const ControllerPlan &plan, Controller &below,
                     FlashPath &flash)
    : layout(plan.placement), geometry(plan.geometry), controller(below),
      path(flash), bytesWritten(layout.handles),
      owners(geometry, plan.hostUnits, /*countsMoves=*/true, /*byHandle=*/true)
{
    // What the drive starts with counts as handle 0's.
    owners.follow(0, {0}, {plan.hostUnits - 1}, 0);
    path.chargeTo(owners);
}

void
Placement::begin(BlockCommand &write)
{
    if (!layout.knows(write.issuer.placement)) {
        ++unknown;
        write.issuer.placement = 0;
    }
    if (write.sectors > 0) {
        owners.claim(
            PlacementLayout::handleOf(write.issuer.placement),
            {write.first.value / geometry.unitSectors},
            {(write.first.value + write.sectors - 1) / geometry.unitSectors});
    }
}

void
Placement::end(const Request &write)
{
    if (write.outcome == Outcome::Success) {
        bytesWritten[PlacementLayout::handleOf(
            write.command.issuer.placement)] +=
            write.command.sectors * SectorBytes;
    }
}

Placement::Totals
Placement::recent() const
{
    uint64_t erases = 0;
    for (uint32_t die = 0; die < geometry.dies; ++die) {
        erases += path.die(die).stats().erases.value();
    }
    return {
        std::accumulate(bytesWritten.begin(), bytesWritten.end(), uint64_t(0)),
        path.bytesProgrammed(),
        erases * geometry.pagesPerBlock * geometry.pageBytes};
}

Placement::Totals
Placement::totals() const
{
    const Totals since = recent();
    return {earlier.written + since.written,
            earlier.programmed + since.programmed,
            earlier.erased + since.erased};
}

void
Placement::readSeries(Readings &into) const
{
    for (uint32_t handle = 0; handle < layout.handles; ++handle) {
        addRow(into, "handles", handle,
               {{"persistent", layout.isPersistent(handle)},
                {"bytes_written", double(bytesWritten[handle])},
                {"programmed", owners.bytesFor(handle)}});
    }
}

void
Placement::resetStats()
{
    earlier = totals();
    stats.reset();
    bytesWritten.assign(bytesWritten.size(), 0);
    owners.resetCounts();
}

void
Placement::visit(Archive &archive)
{
    Totals all = totals();
    archive(all, owners);
    if (archive.loading()) {
        earlier = all;
    }
}

} // namespace gemflash
