#include "gemflash/ftl/parts/footprint.hh"

namespace gemflash
{

uint64_t
blockTableBytes(const Geometry &geometry, uint64_t distinctUnits)
{
    const uint64_t groups = uint64_t(geometry.dies) * geometry.blocksPerPlane;
    const uint64_t wordLines =
        geometry.normal.slots / geometry.normal.wordLine / geometry.dataDies;
    const uint64_t perDie =
        8192 + 16 * uint64_t(geometry.pagesPerBlock) + 8 * wordLines;
    const uint64_t fixed =
        geometry.dies * perDie + groups * (7 + geometry.planes);
    const uint64_t whole = groups * (64 + 24 * uint64_t(geometry.planes));
    const bool sparse = geometry.isHuge() &&
                        geometry.groupsPerDomain == geometry.blocksPerPlane;
    return fixed + (sparse ? grownBytes(1024, distinctUnits, whole) : whole);
}

} // namespace gemflash
