#pragma once

#include "gemflash/ftl/parts/unit_map.hh"
#include "gemflash/ftl/parts/unit_set.hh"

namespace gemflash
{

/**
 * A short cut that changes no result, and that no layer needs to know of. A
 * workload that knows its next requests tells this, which prefetches their
 * entries of the FTL's large tables into the cache of the simulating machine.
 */
class Lookahead
{
  public:
    /** An FTL may name its tables. If it does not, the rest does nothing. */
    void watch(const Geometry &geometry, UnitMap &unitMap,
               UnitSet &unitsWritten)
    {
        unitSectors = geometry.unitSectors;
        map = &unitMap;
        written = &unitsWritten;
    }

    /** Such a request will be submitted soon. */
    void expect(Sector first, uint64_t sectors, bool isWrite) const
    {
        if (!map) {
            return;
        }
        // The cache misses of a longer request overlap by themselves.
        constexpr uint64_t MostUnits = 4;
        const Unit unit{first.value / unitSectors};
        uint64_t units = 0;
        do {
            map->prefetch(unit + units);
            if (isWrite) {
                written->prefetch(unit + units);
            }
        } while (++units * unitSectors < sectors && units < MostUnits);
    }

    /** Sizes the hash tables for a run that writes at most so many sectors. */
    void expectWrites(double sectors)
    {
        // Far fewer may be written, so only a little memory is staked on it.
        constexpr double MostUnits = 1 << 20;
        if (map) {
            const auto units =
                uint64_t(std::min(sectors / double(unitSectors), MostUnits));
            map->expectChanges(units);
            written->expect(units);
        }
    }

  private:
    Divisor unitSectors;
    UnitMap *map = nullptr;
    UnitSet *written = nullptr;
};

} // namespace gemflash
