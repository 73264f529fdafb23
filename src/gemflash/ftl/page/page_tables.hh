#pragma once

#include "gemflash/ftl/parts/mapping.hh"
#include "gemflash/ftl/parts/victim_chooser.hh"

namespace gemflash
{

/**
 * The tables of a page-mapped FTL. They take no simulated time, so both the
 * timed FTL and the steady start work through them.
 */
struct PageTables
{
    PageTables(const FtlContext &context, FtlStats &stats);

    /** Maps every unit as if it had been written once, in order. */
    void fill();
    /** The units that fill() puts in the domain. */
    uint64_t unitsFilled(uint32_t domain) const
    {
        return fillOrder.unitsOn(domain, units);
    }
    void visit(Archive &archive);

    /** The stream, among all the plan's, that a host's write joins. */
    uint32_t streamOf(Unit unit, Issuer issuer)
    {
        const FtlPlan &plan = separator.plan;
        // Ageing's writes have not passed the drive's own check of this.
        if (plan.placement.handles > 0 &&
            !plan.placement.knows(issuer.placement)) {
            issuer.placement = 0;
        }
        // A drive has several sets or several reclaim groups, but not both.
        const uint32_t dies =
            plan.placement.groups > 1
                ? PlacementLayout::groupChoiceOf(issuer.placement)
                : setOf(plan.sets, unit);
        return dies * plan.hostStreams +
               (separator.sortsHostData()
                    ? separator.streamForHost(unit, issuer)
                    : 0);
    }

    const Geometry &geometry;
    const uint64_t units;
    /** As it was when the drive was filled, whatever the settings now say. */
    WriteOrder fillOrder;
    GroupTable groups;
    Mapping mapping;
    Separator separator;
    Allocator allocator;
    Pacer pacer;
    VictimChooser victims;
};

/** Reads the tables as version 1 of images and checkpoints has them. */
struct Version1Tables
{
    static void load(Archive &archive, PageTables &tables);
};

} // namespace gemflash
