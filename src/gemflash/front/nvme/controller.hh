#pragma once

#include <memory>

#include "gemflash/core/event_queue.hh"
#include "gemflash/core/log.hh"
#include "gemflash/core/stats.hh"
#include "gemflash/drive/block_device.hh"
#include "gemflash/front/nvme/platform.hh"
#include "gemflash/front/nvme/settings.hh"

namespace gemflash
{

namespace nvme
{
struct Subsystem;
}

/**
 * An NVMe 1.4 controller. It stores the data, and the BlockDevice under it
 * decides how long commands take. Before each call, advance the event queue to
 * the present. Afterwards check its nextTime(), which may have changed.
 */
class NvmeController final : public Process
{
  public:
    /** For the PCI header, which the platform serves. */
    static constexpr uint32_t BarBytes = 0x4000;
    static constexpr uint16_t VendorId = 0x1234;
    static constexpr uint16_t DeviceId = 0xF1A5;
    static constexpr uint32_t ClassCode = 0x010802;
    /** The capability list starts here, and is never empty. */
    static constexpr uint32_t FirstCapability = 0x40;

    NvmeController(const NvmeSettings &settings, NvmePlatform &platform);
    ~NvmeController() override;

    /**
     * The serial number and NGUIDs derive from `name`, so give each drive its
     * own. Throws InputError if the device is too small for the namespaces.
     */
    void start(EventQueue &events, BlockDevice &device,
               const std::string &name);
    /**
     * After start(): the first namespace holds this raw disk image. The file
     * changes only with `writeThrough`. Throws InputError.
     */
    void useContents(const std::string &path, bool writeThrough = false);

    /** Any offset, size and alignment; little-endian. */
    void readBar(uint64_t offset, uint8_t *into, size_t bytes);
    void writeBar(uint64_t offset, const uint8_t *from, size_t bytes);
    /** Configuration space from FirstCapability; offsets count from 0. */
    void readConfig(uint64_t offset, uint8_t *into, size_t bytes) const;
    void writeConfig(uint64_t offset, const uint8_t *from, size_t bytes);
    /** Bit 10 of the PCI Command register. */
    void setIntxDisabled(bool disabled);
    /** Bit 3 of the PCI Status register. */
    bool intxPending() const;

    void dmaDone(uint32_t token);

    /** Commands already fetched run on; doorbells and timers wait. */
    void stopFetching();
    void resumeFetching();
    /**
     * Whether nothing is under way. Asynchronous event requests do not count,
     * nor do completions that wait for room in the host's queue: only the host
     * can end those.
     */
    bool idle() const;

    /**
     * Fetching must be stopped, and idle() true. The file holds the data too.
     */
    void saveCheckpoint(const std::string &file);
    /**
     * The controller must be started but unused, with its clock at the
     * checkpoint's time and any useContents() already called. Leaves fetching
     * stopped. Throws InputError if the settings, capacity or disk image
     * differ.
     */
    void restoreCheckpoint(const std::string &file);

    StatGroup &stats();
    void setLog(Log *log);

  private:
    void handle(uint8_t kind, uint32_t argument) override;
    void settleSoon();
    void finishDma(uint32_t token);

    std::unique_ptr<nvme::Subsystem> parts;
};

} // namespace gemflash
