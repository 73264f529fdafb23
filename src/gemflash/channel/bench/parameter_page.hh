#pragma once

#include "gemflash/channel/bus.hh"

namespace gemflash
{

constexpr uint32_t ParameterPageCopies = 3;

/** ONFI's 256-byte description of a package of `luns` dies like `die`. */
PageBytes parameterPage(const DieSettings &die, uint32_t luns, const Bus &bus);

/** The answer to 90h 00h. */
PageBytes deviceId(const DieSettings &die, uint32_t luns);

/** Feature 01h. */
CommandDecoder::Feature timingModeFeature(const BusTiming &timing);

} // namespace gemflash
