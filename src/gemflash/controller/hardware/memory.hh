#pragma once

#include "gemflash/core/types.hh"

namespace gemflash
{

class MemoryClient
{
  public:
    virtual ~MemoryClient() = default;
    virtual void accessed(uint32_t token) = 0;
};

struct MemoryAccess
{
    uint64_t address;
    uint64_t bytes;
    bool write;
    /** Null if nothing waits for it. */
    MemoryClient *client;
    uint32_t token;
};

/** The controller's DRAM. It takes time, but holds no bytes. */
class Memory
{
  public:
    virtual ~Memory() = default;
    /**
     * Returns when the access will end. A memory that cannot know returns
     * Never, and tells the client when it has ended, from outside this call.
     */
    virtual Time access(Time now, const MemoryAccess &access) = 0;
};

} // namespace gemflash
