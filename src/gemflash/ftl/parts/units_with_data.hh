#pragma once

#include "gemflash/ftl/parts/unit_set.hh"

namespace gemflash
{

/**
 * The units that have been written and not trimmed, for an FTL whose map is
 * too coarse to tell. A full drive takes no more memory than an empty one.
 */
class UnitsWithData
{
  public:
    explicit UnitsWithData(uint64_t hostUnits)
        : units(hostUnits), flipped(hostUnits)
    {}

    /** Only before any set(). */
    void startFilled()
    {
        filled = true;
        total = units;
    }

    /** False for a unit past the last. */
    bool has(Unit unit) const
    {
        return unit.value < units && filled != flipped.has(unit);
    }

    void set(Unit unit, bool hasData)
    {
        if (has(unit) != hasData) {
            flipped.flip(unit);
            total = hasData ? total + 1 : total - 1;
        }
    }

    uint64_t count() const { return total; }
    void visit(Archive &archive) { archive(filled, flipped, total); }

  private:
    uint64_t units;
    /** Whether units have data, but for those in `flipped`. */
    bool filled = false;
    UnitSet flipped;
    uint64_t total = 0;
};

} // namespace gemflash
