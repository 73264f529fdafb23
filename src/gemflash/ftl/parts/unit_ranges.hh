#pragma once

#include <memory>
#include <vector>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/** The units from `first` until `end`. */
struct UnitRange
{
    Unit first;
    Unit end;

    void visit(Archive &archive) { archive(first, end); }
};

/** A set of units, whose cost goes by its ranges and not by their lengths. */
class UnitRanges
{
  public:
    UnitRanges();
    ~UnitRanges();

    void add(UnitRange range);
    bool has(Unit unit) const { return any && search(unit); }
    /** The parts of `range` that are not in the set, in order. */
    std::vector<UnitRange> gapsIn(UnitRange range) const;
    std::vector<UnitRange> all() const;

    void visit(Archive &archive);

  private:
    /** Boost's interval set, whose header is slow to compile. */
    struct Intervals;

    bool search(Unit unit) const;

    std::unique_ptr<Intervals> intervals;
    bool any = false;
};

} // namespace gemflash
