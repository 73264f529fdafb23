#pragma once

#include "gemflash/controller/plan.hh"
#include "gemflash/drive/link.hh"

namespace gemflash
{

struct DriveSettings
{
    const HostSettings &host;
    const ControllerSettings &controller;
    const ChannelSettings &channel;
    const DieSettings &die;
};

/** Sizes and times that follow from the settings, as plain numbers. */
Readings driveFacts(const ControllerPlan &plan, const DriveSettings &settings,
                    const Link &link, const std::string &prefix);

} // namespace gemflash
