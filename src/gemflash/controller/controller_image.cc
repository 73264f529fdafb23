// A drive image holds the FTL's tables and every block's state.

#include "gemflash/controller/controller.hh"
#include "gemflash/core/image_file.hh"

namespace gemflash
{
namespace
{

/** The settings that the tables depend on. All others may change. */
std::vector<std::pair<const char *, std::string>>
shapeOf(const Layout &layout, const DieSettings &die,
        const std::string &mapping)
{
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
        {"ftl.mapping", mapping},
        {"ftl.over_provisioning",
         "a capacity of " + sizeText(layout.hostUnits * layout.unitBytes)}};
}

} // namespace

void
Controller::visit(Archive &archive, const std::string &image)
{
    for (const auto &[key, ours] :
         shapeOf(layout, path.die(0).settings(), mapping)) {
        std::string stored = ours;
        archive(stored);
        if (stored != ours) {
            throw InputError(format("%s: the image has %s for %s, but the "
                                    "drive has %s; use the settings that the "
                                    "image was saved with",
                                    image.c_str(), stored.c_str(), key,
                                    ours.c_str()));
        }
    }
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
