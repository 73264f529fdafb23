#pragma once

#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * Charges each program to the tenants whose data it holds. A unit that is
 * moved belongs to whoever last wrote it; or, if nobody has in this run, to
 * whoever last wrote near it.
 */
class DataOwners
{
  public:
    /**
     * With no `countsMoves`, only the host's own writes are charged. With
     * `byHandle`, placement handles stand in for the tenants.
     */
    DataOwners(const Geometry &shape, uint64_t hostUnits, bool countsMoves,
               bool byHandle = false);

    /**
     * Starts to follow programs. So far one tenant has had all the `bytes`,
     * and has written among the units from `first` to `last`.
     */
    void follow(uint16_t tenant, Unit first, Unit last, uint64_t bytes);
    /** From then on: the tenant writes all those units. */
    void claim(uint16_t tenant, Unit first, Unit last)
    {
        regions.claim(tenant, first, last);
        places.claim(tenant, first, last);
    }
    bool follows() const { return !places.owners.empty(); }
    void charge(const FlashOp &program);

    double bytesFor(size_t tenant) const
    {
        return tenant < charges.size() ? charges[tenant] : 0;
    }
    void resetCounts() { charges.clear(); }
    void visit(Archive &archive) { archive(regions.owners, places.owners); }

  private:
    /** The last writer of each run of 2^shift units. */
    struct Writers
    {
        void claim(uint16_t tenant, Unit first, Unit last)
        {
            for (uint64_t at = first.value >> shift; at <= last.value >> shift;
                 ++at) {
                owners[at] = tenant;
            }
        }
        uint16_t of(Unit unit) const { return owners[unit.value >> shift]; }

        unsigned shift;
        std::vector<uint16_t> owners = {};
    };

    void add(uint16_t tenant, double bytes);

    const Geometry &geometry;
    uint64_t units;
    bool moves;
    bool handles;
    Writers regions;
    /** Single units, unless the drive has more than four million. */
    Writers places;
    /** By tenant. */
    std::vector<double> charges;
};

} // namespace gemflash
