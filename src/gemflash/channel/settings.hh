#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct ChannelSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/channel/settings.def"
};

} // namespace gemflash
