#include "gemflash/ftl/parts/unit_ranges.hh"

#include <boost/icl/interval_set.hpp>

namespace gemflash
{

struct UnitRanges::Intervals
{
    using Set = boost::icl::interval_set<uint64_t>;

    static Set::interval_type of(UnitRange range)
    {
        return Set::interval_type::right_open(range.first.value,
                                              range.end.value);
    }

    static std::vector<UnitRange> listed(const Set &units)
    {
        std::vector<UnitRange> ranges;
        for (const auto &interval : units) {
            ranges.push_back({{interval.lower()}, {interval.upper()}});
        }
        return ranges;
    }

    Set set;
};

UnitRanges::UnitRanges() : intervals(std::make_unique<Intervals>()) {}
UnitRanges::~UnitRanges() = default;

void
UnitRanges::add(UnitRange range)
{
    intervals->set += Intervals::of(range);
    any = true;
}

bool
UnitRanges::search(Unit unit) const
{
    return boost::icl::contains(intervals->set, unit.value);
}

std::vector<UnitRange>
UnitRanges::gapsIn(UnitRange range) const
{
    const auto whole = Intervals::of(range);
    return Intervals::listed(Intervals::Set(whole) - (intervals->set & whole));
}

std::vector<UnitRange>
UnitRanges::all() const
{
    return Intervals::listed(intervals->set);
}

void
UnitRanges::visit(Archive &archive)
{
    std::vector<UnitRange> ranges = all();
    archive(ranges);
    intervals->set.clear();
    for (const UnitRange range : ranges) {
        add(range);
    }
}

} // namespace gemflash
