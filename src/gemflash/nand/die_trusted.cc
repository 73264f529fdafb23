// Whole commands from a controller that keeps the protocol and no data. They
// take the times of the step-by-step ones, but leave the registers out.

#include "gemflash/nand/die.hh"

namespace gemflash
{

Time
Die::readTrusted(Time now, Time length, uint32_t pages, uint32_t alone)
{
    const Time end = countSensing(now, length, pages);
    endRead(end, alone);
    return end;
}

bool
Die::programWordLine(Time now, const PageAddress &at, uint32_t pages, bool slc)
{
    array.programInOrder(at, pages, slc, now);
    if (log) {
        logPrograms(at, pages);
    }
    if (!array.programFails(at)) {
        return true;
    }
    ++_stats.failures;
    return false;
}

Time
Die::programTrusted(Time now, uint32_t page, uint32_t width, bool slc,
                    uint64_t failedPlanes)
{
    failedBefore = 0;
    failed = failedPlanes;
    slcProgram = slc;
    startProgram(now, page, width, false);
    return _readyAt;
}

} // namespace gemflash
