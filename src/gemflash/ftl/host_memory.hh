#pragma once

#include "gemflash/core/types.hh"

namespace gemflash
{

/** The way to the memory that the host has lent the drive. */
class HostMemory
{
  public:
    virtual ~HostMemory() = default;
    /** Returns when the bytes have reached the drive. */
    virtual Time fetch(Time now, uint64_t bytes) = 0;
    virtual void store(Time now, uint64_t bytes) = 0;
};

} // namespace gemflash
