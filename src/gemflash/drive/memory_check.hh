#pragma once

#include "gemflash/controller/plan.hh"

namespace gemflash
{

// Each throws InputError if the drive's tables would outgrow this machine's
// memory, which is better than being killed half way through a run.

void checkMemoryToStart(const ControllerPlan &plan,
                        const StartOptions &options);
/** For a run that writes so many sectors, at so many different addresses. */
void checkMemoryToWrite(const ControllerPlan &plan, double sectors,
                        double distinctSectors);

} // namespace gemflash
