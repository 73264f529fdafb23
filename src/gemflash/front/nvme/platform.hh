#pragma once

#include <cstdint>
#include <string>

namespace gemflash
{

/**
 * What the NVMe controller needs from the computer that it is plugged into.
 * None of these may call back into the controller before it returns.
 */
class NvmePlatform
{
  public:
    virtual ~NvmePlatform() = default;

    /**
     * Starts a transfer of at least one byte. The platform must answer each
     * with one NvmeController::dmaDone(token), in any order, even if the
     * address is invalid. The buffer lives until then. Tokens are small, and
     * are reused.
     */
    virtual void dmaRead(uint64_t address, uint32_t bytes, uint8_t *into,
                         uint32_t token) = 0;
    virtual void dmaWrite(uint64_t address, uint32_t bytes,
                          const uint8_t *from, uint32_t token) = 0;

    virtual void sendMsi(uint64_t address, uint32_t data) = 0;
    /**
     * Asserts the INTx pin. It may be called again with no clear in between,
     * for hosts that see only edges.
     */
    virtual void postIntx() = 0;
    /** Releases the pin. It is called only after postIntx(). */
    virtual void clearIntx() = 0;

    /** Fetching is stopped, and NvmeController::idle() holds. May repeat. */
    virtual void becameIdle() {}

    /** Reports a mistake of the guest's driver. */
    virtual void warn(const std::string &text) = 0;
};

} // namespace gemflash
