#pragma once

#include "gemflash/controller/settings.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

/**
 * The most erases, up to nand.endurance, after which data of the age
 * endurance.retention still reads with no more than endurance.uber errors.
 */
uint32_t ratedCycles(const ControllerSettings &settings,
                     const DieSettings &die, uint32_t unitBytes);

} // namespace gemflash
