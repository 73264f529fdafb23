#include "gemflash/drive/placement.hh"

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
            Issuer::handleOf(write.issuer.placement),
            {write.first.value / geometry.unitSectors},
            {(write.first.value + write.sectors - 1) / geometry.unitSectors});
    }
}

void
Placement::end(const Request &write)
{
    const BlockCommand &command = write.command;
    const uint64_t bytes =
        write.outcome == Outcome::Success ? command.sectors * SectorBytes : 0;
    bytesWritten[Issuer::handleOf(command.issuer.placement)] += bytes;
    everWritten += bytes;
}

Placement::Totals
Placement::totals() const
{
    return {everWritten,
            path.programsSent * geometry.normal.wordLine * geometry.unitBytes,
            path.erasesSent * geometry.pagesPerBlock * geometry.pageBytes};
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
    stats.reset();
    bytesWritten.assign(bytesWritten.size(), 0);
    owners.resetCounts();
}

void
Placement::visit(Archive &archive)
{
    archive(everWritten, path.programsSent, path.erasesSent, owners);
}

} // namespace gemflash
