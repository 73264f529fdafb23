#include "gemflash/drive/saved_drive.hh"

#include "gemflash/core/image_file.hh"

namespace gemflash
{
namespace
{

void
visitSettings(Archive &archive, const SavedSettings &settings,
              const std::string &file, const char *kind)
{
    for (const auto &[key, ours] : settings) {
        std::string stored = ours;
        archive(stored);
        if (stored != ours) {
            throw InputError(format("%s: the %s has %s for %s, but the "
                                    "drive has %s; use the settings that the "
                                    "%s was saved with",
                                    file.c_str(), kind, stored.c_str(), key,
                                    ours.c_str(), kind));
        }
    }
}

} // namespace

void
SavedDrive::adoptStriping(const StartOptions &options, uint32_t dies,
                          FtlSettings &settings)
{
    const bool restores = !options.checkpoint.empty();
    const auto adopt = [&](Archive &archive) {
        StripeLayout saved;
        archive(saved);
        // Loading says what is wrong with a file that has no such stripes.
        if (saved.parity <= 1 && saved.dies > saved.parity &&
            dies % saved.dies == 0) {
            settings.stripe_dies = saved.dies;
            settings.parity = saved.parity;
        }
    };
    if (restores || !options.image.empty()) {
        peekImage(restores ? options.checkpoint : options.image, adopt,
                  restores ? DriveCheckpoint : DriveImage);
    }
}

void
SavedDrive::visitStriping(Archive &archive, const std::string &file,
                          const char *kind) const
{
    const StripeLayout ours = plan.geometry.striping();
    StripeLayout saved = archive.loading() ? StripeLayout{} : ours;
    archive(saved);
    if (!(saved == ours)) {
        throw InputError(format(
            "%s: the %s has stripes of %u dies and a parity of %u, which this "
            "drive of %u dies cannot take on; use the settings that the %s "
            "was saved with",
            file.c_str(), kind, saved.dies, saved.parity, plan.geometry.dies,
            kind));
    }
}

/** The settings that the tables depend on. All others may change. */
SavedSettings
SavedDrive::imageSettings() const
{
    const Geometry &geometry = plan.geometry;
    const DieSettings &die = path.die(0).settings();
    using std::to_string;
    SavedSettings all{
        {"geometry.channels", to_string(geometry.channels)},
        {"geometry.ways", to_string(geometry.ways)},
        {"geometry.dies", to_string(geometry.diesPerWay)},
        {"geometry.planes", to_string(geometry.planes)},
        {"geometry.blocks", to_string(geometry.blocksPerPlane)},
        {"geometry.pages", to_string(geometry.pagesPerBlock)},
        {"geometry.page_size", sizeText(geometry.pageBytes)},
        {"nand.cell", die.cell},
        {"nand.one_shot", die.wordLinePages() > 1 ? "true" : "false"},
        {"nand.bad_blocks", to_string(die.bad_blocks)},
        {"wear.pe_cycles", to_string(die.pe_cycles)},
        {"ftl.mapping_unit", sizeText(geometry.unitBytes)},
        {"ftl.slc_blocks", to_string(geometry.slcGroups)}};
    all.insert(all.end(), plan.imageSettings.begin(),
               plan.imageSettings.end());
    all.emplace_back("ftl.over_provisioning",
                     "a capacity of " +
                         sizeText(plan.hostUnits * geometry.unitBytes));
    return all;
}

void
SavedDrive::visitImage(Archive &archive, const std::string &file) const
{
    visitStriping(archive, file, "image");
    visitSettings(archive, imageSettings(), file, "image");
    for (uint32_t die = 0; die < plan.geometry.dies; ++die) {
        archive(path.die(die).cells());
    }
    controller.visitImage(archive);
}

void
SavedDrive::loadImageFrom(const std::string &file) const
{
    loadImage(file, [&](Archive &archive) { visitImage(archive, file); });
}

void
SavedDrive::saveImageTo(const std::string &file) const
{
    GEMFLASH_CHECK(!controller.busy());
    if (controller.holdsDirtyData()) {
        throw RunError(file + ": not saved, because the drive turned "
                              "read-only with data still in its buffer");
    }
    saveImage(file, [&](Archive &archive) { visitImage(archive, file); });
}

void
SavedDrive::visitCheckpoint(Archive &archive, const std::string &file,
                            bool verify) const
{
    SavedSettings settings = imageSettings();
    settings.insert(settings.end(), plan.checkpointSettings.begin(),
                    plan.checkpointSettings.end());
    settings.emplace_back("verify", verify ? "true" : "false");
    visitSettings(archive, settings, file, "checkpoint");
    for (Channel *channel : path.all()) {
        channel->visitCheckpoint(archive);
    }
    controller.visitCheckpoint(archive);
}

} // namespace gemflash
