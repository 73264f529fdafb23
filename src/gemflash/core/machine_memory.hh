#pragma once

#include <cstdint>

namespace gemflash
{

/** In bytes: the RAM, or less if a control group or ulimit allows less. */
uint64_t machineMemory();

} // namespace gemflash
