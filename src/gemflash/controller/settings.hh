#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct ControllerSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/controller/settings.def"

    /** A write may complete before it is in flash. */
    bool writesBack() const
    {
        return buffer_size > 0 && buffer_policy == "write-back";
    }
};

} // namespace gemflash
