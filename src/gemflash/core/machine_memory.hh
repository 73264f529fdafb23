#pragma once

#include <cstdint>

namespace gemflash
{

/**
 * The bytes of memory that this process may use: the computer's RAM, or less
 * if a control group or ulimit says so.
 */
uint64_t machineMemory();

} // namespace gemflash
