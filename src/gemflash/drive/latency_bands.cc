#include "gemflash/drive/latency_bands.hh"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gemflash/drive/series.hh"

namespace gemflash
{

double
LatencyBands::startOf(size_t band)
{
    const size_t shift = std::max<size_t>(band >> Precision, 1) - 1;
    return std::ldexp(double(band - (shift << Precision)), int(shift));
}

void
LatencyBands::makeRoom(size_t index)
{
    if (index >= bands.size()) {
        bands.resize(index + 1);
        return;
    }
    Band &band = bands[index];
    for (size_t i = 0; i < band.spent.size(); ++i) {
        carried[index][i] += band.spent[i];
    }
    band = {band.count};
}

Wide
LatencyBands::spentIn(size_t index, size_t stage) const
{
    const auto more = carried.find(index);
    return bands[index].spent[stage] +
           (more == carried.end() ? 0 : more->second[stage]);
}

Wide
LatencyBands::total(size_t stage) const
{
    Wide sum = 0;
    for (size_t index = 0; index < bands.size(); ++index) {
        sum += spentIn(index, stage);
    }
    return sum;
}

LatencyBands::Stages
LatencyBands::totals() const
{
    Stages sums{};
    for (size_t index = 0; index < bands.size(); ++index) {
        for (size_t i = 0; bands[index].count > 0 && i < sums.size(); ++i) {
            sums[i] += double(spentIn(index, i));
        }
    }
    return sums;
}

LatencyBands::Stages
LatencyBands::meanOfSlowest(uint64_t count, Time least) const
{
    Stages mean{};
    uint64_t left = count;
    for (size_t index = bands.size(); index-- > 0 && left > 0;) {
        const uint64_t held = bands[index].count;
        if (held == 0) {
            continue;
        }
        Stages one{};
        for (size_t i = 0; i < one.size(); ++i) {
            one[i] = double(spentIn(index, i)) / double(held);
        }
        const uint64_t taken = std::min(left, held);
        double weight = double(taken) / double(count);
        const double latency = std::accumulate(one.begin(), one.end(), 0.0);
        if (taken < held && latency > 0) {
            // Those taken are the band's slowest.
            weight *= std::max(1.0, double(least) / latency);
        }
        for (size_t i = 0; i < one.size(); ++i) {
            mean[i] += one[i] * weight;
        }
        left -= taken;
    }
    return mean;
}

void
LatencyBands::read(Readings &into) const
{
    size_t row = 0;
    for (size_t index = 0; index < bands.size(); ++index) {
        if (bands[index].count > 0) {
            addRow(into, "bands", row++,
                   {{"start", startOf(index)},
                    {"requests", double(bands[index].count)}});
        }
    }
}

} // namespace gemflash
