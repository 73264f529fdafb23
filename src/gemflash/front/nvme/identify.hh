#pragma once

#include "gemflash/front/nvme/job.hh"

namespace gemflash::nvme
{

constexpr const char *FirmwareRevision = "1.0";
constexpr uint32_t MaxAborts = 4;
/** The block sizes of the LBA formats, as powers of two. */
constexpr uint32_t FormatShifts[] = {9, 12};

/** Fills the job's data with the structure that it asks for. */
Status identify(Subsystem &parts, Job &job);

} // namespace gemflash::nvme
