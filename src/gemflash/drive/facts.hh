#pragma once

#include "gemflash/controller/settings.hh"
#include "gemflash/drive/link.hh"
#include "gemflash/ftl/layout.hh"

namespace gemflash
{

struct DriveSettings
{
    const ControllerSettings &controller;
    const FtlSettings &ftl;
    const ChannelSettings &channel;
    const DieSettings &die;
};

/** Sizes and times that follow from the settings, as plain numbers. */
Readings driveFacts(const Layout &layout, const DriveSettings &settings,
                    const Link &link, const std::string &prefix);

} // namespace gemflash
