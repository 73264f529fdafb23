// What a drive tells its host of its own condition.

#include "gemflash/drive/ssd.hh"

namespace gemflash
{
namespace
{

/** The fewest of `groups` good ones with which the drive stays writable. */
uint64_t
groupsNeeded(const Layout &layout, uint64_t groups)
{
    uint64_t tooFew = 0;
    while (groups - tooFew > 1) {
        const uint64_t middle = (tooFew + groups) / 2;
        (layout.units > layout.unitsThatFit(middle) ? tooFew : groups) =
            middle;
    }
    return groups;
}

} // namespace

DriveHealth
Ssd::health() const
{
    const Ftl &ftl = controller->translation();
    if (ftl.readOnly()) {
        return {0, true};
    }
    const uint64_t all =
        uint64_t(layout->dies) * (layout->groupsPerDie - layout->slcGroups);
    const uint64_t lost = all - ftl.goodGroups().value_or(all);
    if (lost == 0) {
        return {};
    }
    const uint64_t spares = all - groupsNeeded(*layout, all);
    return {lost < spares ? double(spares - lost) / double(spares) : 0, false};
}

double
Ssd::lifeUsed() const
{
    double erases = 0;
    double rated = 0;
    for (uint32_t index = 0; index < layout->dies; ++index) {
        Die &die = path.die(index);
        die.cells().countWear([&](uint32_t each, uint64_t blocks) {
            erases += double(blocks) * each;
            rated += double(blocks) * die.settings().endurance;
        });
    }
    return erases / rated;
}

} // namespace gemflash
