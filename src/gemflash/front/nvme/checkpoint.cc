// The file that holds a stopped, idle controller.

#include "gemflash/core/image_file.hh"
#include "gemflash/front/nvme/controller.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash
{

namespace
{

constexpr ImageFormat NvmeCheckpoint{"gemflash nvme\n", "NVMe checkpoint",
                                     "checkpoint",
                                     "gem5 writes one for each NvmeSsd"};

/**
 * The settings that a restore must not change: the host has already read them,
 * and will not read them again.
 */
std::vector<std::pair<const char *, std::string>>
shapeOf(const nvme::Subsystem &parts)
{
    using std::to_string;
    const NvmeSettings &settings = parts.settings;
    const BlockDevice &drive = parts.medium.drive();
    const auto word = [](bool flag) { return flag ? "true" : "false"; };
    return {
        {"nvme.io_queues", to_string(settings.io_queues)},
        {"nvme.queue_entries", to_string(settings.queue_entries)},
        {"nvme.max_transfer", sizeText(settings.max_transfer)},
        {"nvme.sgl", word(settings.sgl)},
        {"nvme.namespaces", to_string(settings.namespaces)},
        {"nvme.block_size", sizeText(settings.block_size)},
        {"nvme.interrupts", settings.interrupts},
        {"nvme.keep_data", word(settings.keep_data)},
        {"its capacity", sizeText(drive.capacitySectors() * SectorBytes)},
        {"its write cache", drive.hasVolatileCache() ? "volatile" : "none"}};
}

void
visit(nvme::Subsystem &parts, Archive &archive, const std::string &file)
{
    for (const auto &[key, ours] : shapeOf(parts)) {
        std::string stored = ours;
        archive(stored);
        if (stored != ours) {
            throw InputError(format("%s: the checkpoint has %s for %s, but "
                                    "the drive has %s; use the settings that "
                                    "the checkpoint was taken with",
                                    file.c_str(), stored.c_str(), key,
                                    ours.c_str()));
        }
    }
    parts.medium.visit(archive, file);
    archive(parts.identity);
    parts.registers.visit(archive);
    parts.interrupts.visit(archive);
    parts.coalescer.visit(archive);
    parts.queues.visit(archive);
    parts.features.visit(archive);
    parts.health.visit(archive);
    parts.executor.visit(archive);
    if (archive.version() >= 2) {
        archive(parts.placer);
    }
}

} // namespace

void
NvmeController::saveCheckpoint(const std::string &file)
{
    GEMFLASH_CHECK(parts->draining && idle());
    saveImage(
        file, [&](Archive &archive) { visit(*parts, archive, file); },
        NvmeCheckpoint);
}

void
NvmeController::restoreCheckpoint(const std::string &file)
{
    GEMFLASH_CHECK(parts->quiet());
    stopFetching();
    loadImage(
        file, [&](Archive &archive) { visit(*parts, archive, file); },
        NvmeCheckpoint);
}

} // namespace gemflash
