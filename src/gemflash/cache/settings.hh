#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct CacheSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/cache/settings.def"
};

} // namespace gemflash
