#include "gemflash/drive/tenant_stats.hh"

#include <utility>

#include "gemflash/drive/series.hh"

namespace gemflash
{

void
TenantStats::start(const ControllerPlan &started)
{
    plan = &started;
    owners.emplace(plan->geometry, plan->hostUnits,
                   plan->knownData == KnownData::All);
    if (!plan->tenantEnds.empty()) {
        // Even one tenant may stray from its dies.
        rows.resize(1);
    }
}

void
TenantStats::meet(uint16_t tenant)
{
    if (sole == NoIndex && rows.empty()) {
        sole = tenant;
        return;
    }
    if (sole != NoIndex) {
        rows.resize(sole + 1);
        rows[std::exchange(sole, NoIndex)] = {
            whole.completed.value(),
            0,
            {whole.bytesRead.value(), whole.bytesWritten.value()},
            {whole.readLatencies(), whole.writeLatencies()}};
    }
    rows.resize(std::max(rows.size(), size_t(tenant) + 1));
}

void
TenantStats::noteWrite(const BlockCommand &command)
{
    const uint16_t tenant = command.issuer.tenant;
    const Divisor &sectors = plan->geometry.unitSectors;
    if (command.sectors == 0 || plan->knownData == KnownData::None) {
        return;
    }
    if (!owners->follows()) {
        if (soleWriter == NoIndex) {
            soleWriter = tenant;
            written = {command.first.value, command.first.value};
            return;
        }
        owners->follow(std::exchange(soleWriter, NoIndex),
                       {written[0] / sectors}, {written[1] / sectors},
                       path.bytesProgrammed());
        path.chargeTo(*owners);
    }
    owners->claim(tenant, {command.first.value / sectors},
                  {(command.first.value + command.sectors - 1) / sectors});
}

void
TenantStats::count(const Request &request, Time latency)
{
    const BlockCommand &command = request.command;
    const uint16_t tenant = command.issuer.tenant;
    Row &row = rows[tenant];
    ++row.completed;
    if (command.op > Op::Write) {
        return;
    }
    if (request.outcome == Outcome::Success) {
        row.bytes[size_t(command.op)] += command.sectors * SectorBytes;
    }
    if (tenant < MostTimed) {
        row.latencies[size_t(command.op)].add(latency);
    }
    if (const std::vector<Sector> &ends = plan->tenantEnds; !ends.empty()) {
        row.strays += tenant >= ends.size() ||
                      !(command.first < ends[tenant]) ||
                      (tenant > 0 && command.first < ends[tenant - 1]);
    }
}

void
TenantStats::reset()
{
    rows.assign(rows.size(), {});
    owners->resetCounts();
}

void
TenantStats::readSeries(Readings &into) const
{
    const auto used = [](const Row &row) { return row.completed > 0; };
    if (plan->tenantEnds.empty() &&
        std::count_if(rows.begin(), rows.end(), used) < 2) {
        return;
    }
    for (size_t tenant = 0; tenant < rows.size(); ++tenant) {
        const Row &row = rows[tenant];
        if (!used(row)) {
            continue;
        }
        addRow(into, "tenants", tenant,
               {{"tenant", double(tenant)},
                {"completed", double(row.completed)},
                {"strays", double(row.strays)},
                {"bytes_read", double(row.bytes[0])},
                {"bytes_written", double(row.bytes[1])},
                {"programmed", owners->bytesFor(tenant)}});
        StatGroup points;
        Readings latencies;
        row.latencies[0].describe(points, "read");
        row.latencies[1].describe(points, "write");
        points.read(latencies);
        for (Reading &point : latencies) {
            std::replace(point.name.begin(), point.name.end(), '.', '_');
            addRow(into, "tenants", tenant,
                   {{point.name.c_str(), point.value}});
        }
    }
}

void
TenantStats::visit(Archive &archive)
{
    archive(soleWriter, written, *owners);
    if (owners->follows()) {
        path.chargeTo(*owners);
    }
}

} // namespace gemflash
