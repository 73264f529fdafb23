#include "gemflash/media/data_owners.hh"

namespace gemflash
{
namespace
{

/** So few that a short run soon writes in all that its job covers. */
constexpr uint64_t MostRegions = 1 << 10;
constexpr uint64_t MostPlaces = 1 << 22;

unsigned
shiftFor(uint64_t units, uint64_t most)
{
    unsigned shift = 0;
    while (units >> shift > most) {
        ++shift;
    }
    return shift;
}

} // namespace

DataOwners::DataOwners(const Geometry &shape, uint64_t hostUnits,
                       bool countsMoves, bool byHandle)
    : geometry(shape), units(hostUnits), moves(countsMoves),
      handles(byHandle), regions{shiftFor(units, MostRegions)},
      places{shiftFor(units, MostPlaces)}
{}

void
DataOwners::follow(uint16_t tenant, Unit first, Unit last, uint64_t bytes)
{
    regions.owners.assign((units >> regions.shift) + 1, Issuer::NoTenant);
    regions.claim(tenant, first, last);
    places.owners.assign((units >> places.shift) + 1, Issuer::NoTenant);
    add(tenant, double(bytes));
}

void
DataOwners::charge(const FlashOp &program)
{
    // Those in a word line share its padding too.
    const double bytes =
        double(geometry.shapeOf(program.group).wordLine) * geometry.unitBytes;
    for (const FlashOp::Member &member : program.members) {
        uint16_t tenant = member.issuer.tenant;
        if (handles && tenant != Issuer::NoTenant) {
            tenant = Issuer::handleOf(member.issuer.placement);
        }
        if (tenant == Issuer::NoTenant && moves && member.unit.value < units) {
            tenant = places.of(member.unit);
            tenant =
                tenant == Issuer::NoTenant ? regions.of(member.unit) : tenant;
        }
        if (tenant != Issuer::NoTenant) {
            add(tenant, bytes / double(program.members.size()));
        }
    }
}

void
DataOwners::add(uint16_t tenant, double bytes)
{
    charges.resize(std::max(charges.size(), size_t(tenant) + 1));
    charges[tenant] += bytes;
}

} // namespace gemflash
