// A drive image holds the FTL's tables and every block's state.

#include "gemflash/controller/controller.hh"
#include "gemflash/core/image_file.hh"

namespace gemflash
{

/** The settings that the tables depend on. All others may change. */
Controller::Shape
Controller::imageShape() const
{
    const DieSettings &die = path.die(0).settings();
    using std::to_string;
    return {
        {"geometry.channels", to_string(layout.channels)},
        {"geometry.ways", to_string(layout.ways)},
        {"geometry.dies", to_string(layout.diesPerWay)},
        {"geometry.planes", to_string(layout.planes)},
        {"geometry.blocks", to_string(layout.blocksPerPlane)},
        {"geometry.pages", to_string(layout.pagesPerBlock)},
        {"geometry.page_size", sizeText(layout.pageBytes)},
        {"nand.cell", die.cell},
        {"nand.one_shot", die.wordLinePages() > 1 ? "true" : "false"},
        {"nand.bad_blocks", to_string(die.bad_blocks)},
        {"wear.pe_cycles", to_string(die.pe_cycles)},
        {"ftl.mapping_unit", sizeText(layout.unitBytes)},
        {"ftl.slc_blocks", to_string(layout.slcGroups)},
        {"ftl.mapping", ftlSettings.mapping},
        {"ftl.over_provisioning",
         "a capacity of " + sizeText(layout.hostUnits * layout.unitBytes)}};
}

void
Controller::visitShape(Archive &archive, const Shape &shape,
                       const std::string &file, const char *kind)
{
    for (const auto &[key, ours] : shape) {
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

void
Controller::visit(Archive &archive, const std::string &image)
{
    visitShape(archive, imageShape(), image, "image");
    for (uint32_t die = 0; die < layout.dies; ++die) {
        archive(path.die(die).cells());
    }
    ftl->visit(archive);
}

void
Controller::load(const std::string &image)
{
    loadImage(image, [&](Archive &archive) { visit(archive, image); });
}

void
Controller::save(const std::string &image)
{
    GEMFLASH_CHECK(!busy());
    if (holdsDirtyData()) {
        throw RunError(image + ": not saved, because the drive turned "
                               "read-only with data still in its buffer");
    }
    saveImage(image, [&](Archive &archive) { visit(archive, image); });
}

} // namespace gemflash
