// Whole commands from a controller that keeps the protocol and no data. They
// take the times of the step-by-step ones, but leave the registers out.

#include "gemflash/nand/die.hh"

namespace gemflash
{

Time
Die::readTrusted(Time now, Time length, uint32_t pages, uint32_t plane)
{
    const Time end = countSensing(now, length, pages);
    endRead(end, _settings.independent_planes && pages == 1 ? plane : NoIndex);
    return end;
}

void
Die::programTrusted(Time now, size_t width, bool slc)
{
    for (size_t i = 0; i < width; ++i) {
        GEMFLASH_CHECK(array.checkProgram(given[i], slc) == Violation::None);
    }
    slcProgram = slc;
    startProgram(now, width, false);
}

} // namespace gemflash
