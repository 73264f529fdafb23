#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct FtlSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/ftl/settings.def"
};

} // namespace gemflash
