#include "gemflash/controller/hardware/code.hh"

#include <cmath>

namespace gemflash
{
namespace
{

/**
 * The length of a BCH codeword. Over GF(2^m) it has m parity bits for each
 * error that it corrects, and must be shorter than 2^m bits.
 */
uint32_t
bchBits(uint32_t data, uint32_t strength)
{
    uint32_t m = 1;
    while (data + m * strength >= 1U << m) {
        ++m;
    }
    return data + m * strength;
}

} // namespace

Code::Code(const ControllerSettings &given, uint32_t unitBytes)
    : settings(given), ldpc(given.ecc_type == "ldpc"),
      softReads(ldpc ? given.soft_reads : 0),
      _bits(ldpc ? uint32_t(std::ceil(8 * double(given.ecc_codeword) /
                                      given.ecc_code_rate))
                 : bchBits(8 * given.ecc_codeword, given.ecc_strength)),
      pass(divideUp(_bits, 8 * given.ecc_width)), clock(given.ecc_clock)
{
    if (given.ecc_type == "none" && given.error_model != "none") {
        refuseSetting("ecc.type", "nothing would correct the bit errors; use "
                                  "bch or ldpc, or set errors.model to none");
    }
    if (given.ecc_type != "none" && unitBytes % given.ecc_codeword != 0) {
        refuseSetting("ecc.codeword",
                      sizeText(given.ecc_codeword) +
                          " does not divide the mapping unit of " +
                          sizeText(unitBytes) + "; use a size that does");
    }
}

double
Code::errorRate(double raw, uint32_t attempt) const
{
    return attempt == 0
               ? raw
               : raw * std::pow(settings.retry_factor, levelOf(attempt));
}

uint32_t
Code::strength(uint32_t attempt) const
{
    const uint32_t soft = attempt - levelOf(attempt);
    return soft == 0 ? settings.ecc_strength
                     : uint32_t(settings.ecc_strength *
                                (1 + settings.soft_gain * soft));
}

Time
Code::encodeTime() const
{
    return clock.timeFor(pass);
}

Time
Code::decodeTime(uint32_t errors, uint32_t attempt) const
{
    const uint64_t limit = strength(attempt);
    uint64_t cycles = pass;
    if (errors > 0 && !ldpc) {
        // After the syndromes come the key equation and the Chien search.
        cycles +=
            std::min<uint64_t>(errors, limit) * settings.ecc_error_cycles +
            pass;
    } else if (errors > limit) {
        cycles *= settings.ecc_iterations;
    } else if (errors > 0) {
        // Assumed: iterations grow with the square of the errors.
        cycles *= 1 + (settings.ecc_iterations - 1) * uint64_t(errors) *
                          errors / (limit * limit);
    }
    return clock.timeFor(cycles);
}

} // namespace gemflash
