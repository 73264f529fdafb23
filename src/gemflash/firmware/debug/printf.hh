#pragma once

#include "gemflash/firmware/cpu/core_memory.hh"

namespace gemflash::firmware
{

/** The text of a firmware's printf. Throws Fault for a bad pointer in it. */
std::string formatFor(CoreMemory &memory, uint32_t pattern,
                      uint32_t arguments);

} // namespace gemflash::firmware
