#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct NvmeSettings : SettingGroup
{
    using SettingGroup::SettingGroup;

#include "gemflash/front/nvme/settings.def"

    /** Throws InputError for what a range cannot express. */
    void check() const;
};

} // namespace gemflash
