#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct ControllerSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/controller/settings.def"
};

} // namespace gemflash
