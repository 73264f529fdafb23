#include "gemflash/ftl/page/page_tables.hh"

namespace gemflash
{

PageTables::PageTables(const FtlContext &context, FtlStats &stats)
    : geometry(context.geometry), units(context.plan.units),
      fillOrder(geometry, context.settings.allocation_order), groups(geometry),
      mapping(geometry, units, fillOrder, groups),
      separator(context, mapping, groups, stats),
      allocator(context.settings, geometry, groups, stats,
                separator.writePoints()),
      pacer(context, groups, allocator, stats),
      victims(context, groups, allocator, pacer, separator, stats)
{}

void
PageTables::fill()
{
    std::vector<uint64_t> unitsByDomain(geometry.domains);
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        unitsByDomain[domain] = unitsFilled(domain);
    }
    allocator.startFilled(unitsByDomain, Separator::HostPoint);
    mapping.startFilled();
}

void
PageTables::visit(Archive &archive)
{
    std::vector<uint32_t> ours;
    for (const DieSet &set : separator.plan.sets) {
        ours.push_back(set.domains());
    }
    std::vector<uint32_t> stored{geometry.domains};
    if (archive.version() >= 2) {
        archive(stored = ours);
    }
    if (stored != ours) {
        refuseSetting("tenants.dies",
                      "the saved state has its dies shared out otherwise; use "
                      "the value that it was saved with");
    }
    if (archive.version() == 1) {
        Version1Tables::load(archive, *this);
    } else {
        archive(separator, fillOrder, groups, mapping, allocator, pacer,
                victims);
    }
}

void
Version1Tables::load(Archive &archive, PageTables &tables)
{
    GroupTable &groups = tables.groups;
    Allocator &allocator = tables.allocator;
    VictimChooser &victims = tables.victims;
    uint64_t domains = 0;
    archive(tables.fillOrder, tables.mapping.map, groups.groups, domains);
    GEMFLASH_CHECK(domains == tables.geometry.domains);
    for (size_t domain = 0; domain < domains; ++domain) {
        Allocator::Domain &space = allocator.domains[domain];
        VictimChooser::Domain &needs = victims.domains[domain];
        uint32_t *open = &allocator.open[domain * allocator.pointCount];
        archive(space.free, space.freeSlc, needs.toFold, needs.toMove,
                open[Separator::HostPoint], open[Separator::CollectionPoint],
                open[Separator::SlcPoint], victims.wear.leastErases[domain],
                needs.collecting, space.promised, needs.movedLast,
                needs.listed);
    }
    archive(groups.victims, victims.needy, victims.random, groups.unitsWritten,
            allocator.good, allocator.damaged);
    tables.mapping.visitLabels(archive);
    victims.noteAllNeeds();
}

} // namespace gemflash
