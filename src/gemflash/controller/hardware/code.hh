#pragma once

#include "gemflash/controller/settings.hh"
#include "gemflash/core/rate.hh"

namespace gemflash
{

/**
 * An error-correcting code, and the attempts made to read a page with it:
 * attempt 0 is the plain read, then come the retry levels, and then the soft
 * reads.
 */
class Code
{
  public:
    /** Throws InputError for settings that contradict each other. */
    Code(const ControllerSettings &given, uint32_t unitBytes);

    /** The bits in a codeword, parity included. */
    uint32_t bits() const { return _bits; }
    uint32_t lastAttempt() const { return settings.retry_levels + softReads; }
    /** An attempt's retry level. Soft reads stay at the last level. */
    uint32_t levelOf(uint32_t attempt) const
    {
        return std::min(attempt, settings.retry_levels);
    }
    double errorRate(double raw, uint32_t attempt) const;
    /** The most wrong bits that the attempt corrects. */
    uint32_t strength(uint32_t attempt) const;

    Time encodeTime() const;
    Time decodeTime(uint32_t errors, uint32_t attempt) const;

  private:
    const ControllerSettings &settings;
    bool ldpc;
    uint32_t softReads;
    uint32_t _bits;
    /** Cycles of one pass over a codeword. */
    uint64_t pass;
    Rate clock;
};

} // namespace gemflash
