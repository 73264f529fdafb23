#include "gemflash/drive/wear.hh"

#include "gemflash/drive/series.hh"

namespace gemflash
{

Wear::Wear(const FlashPath &path)
{
    // Neighbours are mostly alike, which spares the look-up.
    auto last = blocks.end();
    const auto count = [&](uint32_t erases, uint64_t alike) {
        if (last == blocks.end() || last->first != erases) {
            last = blocks.try_emplace(erases).first;
        }
        last->second += alike;
    };
    for (uint32_t i = 0; i < path.dieCount(); ++i) {
        path.die(i).cells().countWear(count);
    }
}

void
Wear::readSummary(Readings &into) const
{
    double all = 0;
    double erases = 0;
    for (const auto &[each, count] : blocks) {
        all += double(count);
        erases += double(count) * each;
    }
    into.push_back({"wear.least", StatUnit::Count,
                    "Erases of the least worn block, in all its life",
                    double(blocks.begin()->first)});
    into.push_back({"wear.mean", StatUnit::Ratio,
                    "Erases of the average block", erases / all});
    into.push_back({"wear.most", StatUnit::Count,
                    "Erases of the most worn block",
                    double(blocks.rbegin()->first)});
}

void
Wear::readSeries(Readings &into) const
{
    constexpr uint64_t MostRanges = 32;
    const uint64_t least = blocks.begin()->first;
    const uint64_t spread = blocks.rbegin()->first - least + 1;
    const uint64_t width = divideUp(spread, MostRanges);
    std::vector<uint64_t> ranges(divideUp(spread, width));
    for (const auto &[erases, count] : blocks) {
        ranges[(erases - least) / width] += count;
    }
    for (size_t i = 0; i < ranges.size(); ++i) {
        addRow(into, "wear", i,
               {{"erases", double(least + i * width)},
                {"blocks", double(ranges[i])}});
    }
}

double
shareOfLifeUsed(const FlashPath &path)
{
    double erases = 0;
    double rated = 0;
    for (uint32_t index = 0; index < path.dieCount(); ++index) {
        Die &die = path.die(index);
        die.cells().countWear([&](uint32_t each, uint64_t blocks) {
            erases += double(blocks) * each;
            rated += double(blocks) * die.settings().endurance;
        });
    }
    return erases / rated;
}

} // namespace gemflash
