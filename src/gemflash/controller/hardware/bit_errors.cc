#include "gemflash/controller/hardware/bit_errors.hh"

#include <algorithm>
#include <cmath>

namespace gemflash
{
namespace
{

/** Two neighbouring points of an axis, and the weight of the upper one. */
struct Between
{
    size_t lower = 0;
    size_t upper = 0;
    double weight = 0;
};

Between
locate(const std::vector<double> &axis, double value)
{
    if (axis.empty() || value <= axis.front()) {
        return {};
    }
    if (value >= axis.back()) {
        return {axis.size() - 1, axis.size() - 1};
    }
    const size_t upper =
        std::upper_bound(axis.begin(), axis.end(), value) - axis.begin();
    return {upper - 1, upper,
            (value - axis[upper - 1]) / (axis[upper] - axis[upper - 1])};
}

size_t
points(const std::vector<double> &axis)
{
    return std::max<size_t>(1, axis.size());
}

} // namespace

BitErrors::BitErrors(const ControllerSettings &given)
    : settings(given), model(given.error_model == "fixed"     ? Model::Fixed
                             : given.error_model == "formula" ? Model::Formula
                             : given.error_model == "table"   ? Model::Table
                                                              : Model::None)
{
    if (model == Model::Formula && given.error_formula.size() != 9) {
        refuseSetting("errors.formula",
                      format("it has %zu numbers; give the nine of e + a N^k "
                             "+ b N^m t^n + g N^p r^q, in that order",
                             given.error_formula.size()));
    }
    if (model == Model::Table) {
        checkTable();
    }
}

void
BitErrors::checkTable() const
{
    size_t needed = 1;
    for (const auto &[key, axis] :
         {std::pair{"errors.table_cycles", &settings.table_cycles},
          std::pair{"errors.table_days", &settings.table_days},
          std::pair{"errors.table_reads", &settings.table_reads}}) {
        if (std::adjacent_find(axis->begin(), axis->end(),
                               std::greater_equal<>()) != axis->end()) {
            refuseSetting(key, "the points do not rise; sort them, and give "
                               "each once");
        }
        needed *= points(*axis);
    }
    if (settings.table_rates.size() != needed) {
        refuseSetting("errors.table_rates",
                      format("it has %zu rates; give %zu, one for each "
                             "combination of errors.table_cycles, _days and "
                             "_reads",
                             settings.table_rates.size(), needed));
    }
}

double
BitErrors::rate(const Stress &stress) const
{
    switch (model) {
        case Model::Fixed:
            return settings.error_rate;
        case Model::Formula:
            return std::min(0.5, byFormula(stress));
        case Model::Table:
            return byTable(stress);
        default:
            return 0;
    }
}

double
BitErrors::byFormula(const Stress &stress) const
{
    const std::vector<double> &c = settings.error_formula;
    return c[0] + c[1] * std::pow(stress.cycles, c[2]) +
           c[3] * std::pow(stress.cycles, c[4]) * std::pow(stress.days, c[5]) +
           c[6] * std::pow(stress.cycles, c[7]) *
               std::pow(stress.readsPerPage, c[8]);
}

/**
 * Interpolates the rate's logarithm linearly along the three axes. Beyond an
 * axis's ends, the nearest point's value holds.
 */
double
BitErrors::byTable(const Stress &stress) const
{
    const std::array axes{&settings.table_cycles, &settings.table_days,
                          &settings.table_reads};
    const std::array places{locate(*axes[0], stress.cycles),
                            locate(*axes[1], stress.days),
                            locate(*axes[2], stress.readsPerPage)};
    double logarithm = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
        size_t index = 0;
        double weight = 1;
        for (size_t i = 0; i < axes.size(); ++i) {
            const bool up = corner >> i & 1;
            index = index * points(*axes[i]) +
                    (up ? places[i].upper : places[i].lower);
            weight *= up ? places[i].weight : 1 - places[i].weight;
        }
        logarithm += weight * std::log(settings.table_rates[index]);
    }
    return std::exp(logarithm);
}

} // namespace gemflash
