#include "gemflash/ftl/parts/handle_separation.hh"

namespace gemflash
{

void
HandleSeparation::plan(const FtlSetup &setup, FtlPlan &into)
{
    const FtlSettings &settings = setup.settings;
    const Geometry &geometry = setup.geometry;
    const auto refuseIf = [](bool clashes, const char *key, const char *why) {
        if (clashes) {
            refuseSetting(key, std::string(why) + ", or set fdp.handles to 0");
        }
    };
    refuseIf(settings.separation != "none", "ftl.separation",
             "the host's handles separate the data; use none");
    refuseIf(geometry.slcGroups > 0, "ftl.slc_blocks",
             "the cache would mix the handles' data; use 0");
    refuseIf(
        settings.copyback && !settings.fdp_persistent.empty(), "ftl.copyback",
        "a page that stays in its die cannot be kept apart; turn this off");
    refuseIf(!settings.tenant_dies.empty(), "tenants.dies",
             "fdp.groups divides the dies in its place; drop this");
    if (geometry.domains % settings.fdp_groups != 0) {
        refuseSetting("fdp.groups",
                      format("it must divide the drive's %u sets of "
                             "ftl.stripe_dies dies; change one of the two",
                             geometry.domains));
    }
    PlacementLayout &layout = into.placement;
    layout = {settings.fdp_handles,
              settings.fdp_groups,
              {},
              uint64_t(geometry.domains / settings.fdp_groups) *
                  geometry.normal.slots * geometry.unitBytes};
    for (const uint32_t handle : settings.fdp_persistent) {
        if (handle >= layout.handles || layout.isPersistent(handle)) {
            refuseSetting("fdp.persistent",
                          format("cannot use %u; name each handle at most "
                                 "once, from 0 to %u",
                                 handle, layout.handles - 1));
        }
        layout.persistent.push_back(handle);
    }
    std::sort(layout.persistent.begin(), layout.persistent.end());
    into.hostStreams = layout.handles;
    into.movingStreams =
        layout.persistent.size() + (layout.persistent.size() < layout.handles);
}

HandleSeparation::HandleSeparation(const PlacementLayout &layout)
    : movesTo(layout.handles, layout.handles)
{
    if (layout.persistent.size() < layout.handles) {
        movesTo.push_back(layout.handles);
    }
    for (const uint32_t handle : layout.persistent) {
        movesTo[handle] = movesTo.size();
        movesTo.push_back(movesTo[handle]);
    }
}

} // namespace gemflash
