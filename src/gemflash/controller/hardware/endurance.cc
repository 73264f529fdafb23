#include "gemflash/controller/hardware/endurance.hh"

#include <boost/math/special_functions/beta.hpp>

#include "gemflash/controller/hardware/bit_errors.hh"
#include "gemflash/controller/hardware/code.hh"

namespace gemflash
{
namespace
{

/** The chance of more than `limit` errors in `bits`. */
double
binomialTail(uint32_t bits, uint32_t limit, double rate)
{
    using namespace boost::math::policies;
    return limit >= bits
               ? 0
               : boost::math::ibeta(limit + 1.0, double(bits - limit), rate,
                                    make_policy(promote_double<false>()));
}

/**
 * The chance that every attempt to read a codeword fails. Retry levels are
 * independent, and the last one also has the soft reads' added strength.
 */
double
failureChance(const Code &code, double raw)
{
    const uint32_t last = code.lastAttempt();
    double chance = binomialTail(code.bits(), code.strength(last),
                                 code.errorRate(raw, last));
    for (uint32_t level = 0; level < code.levelOf(last); ++level) {
        chance *= binomialTail(code.bits(), code.strength(level),
                               code.errorRate(raw, level));
    }
    return chance;
}

} // namespace

uint32_t
ratedCycles(const ControllerSettings &settings, const DieSettings &die,
            uint32_t unitBytes)
{
    const BitErrors errors(settings);
    const Code code(settings, unitBytes);
    const double allowed =
        settings.rating_uber * 8 * double(settings.ecc_codeword);
    uint32_t good = 0;
    uint32_t bad = die.endurance + 1;
    while (bad - good > 1) {
        const uint32_t middle = good + (bad - good) / 2;
        const double raw =
            errors.rate({double(middle), settings.rating_retention / 86400});
        (raw == 0 || failureChance(code, raw) <= allowed ? good : bad) =
            middle;
    }
    return good;
}

} // namespace gemflash
