#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct FirmwareSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/firmware/settings.def"

    /** The stack starts at its top, which must be aligned to 16 bytes. */
    uint64_t sramBytes() const
    {
        return core_sram / 16 * 16;
    }
};

} // namespace gemflash
