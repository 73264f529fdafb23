#pragma once

#include "gemflash/ftl/layout.hh"
#include "gemflash/host/link.hh"

namespace gemflash
{

/** Sizes, times and rates that follow from the settings, as plain numbers. */
Readings driveFacts(const Layout &layout, const ChannelSettings &channel,
                    const DieSettings &die, const Link &link,
                    const std::string &prefix);

} // namespace gemflash
