#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

struct ControllerSettings : SettingGroup
{
    using SettingGroup::SettingGroup;
#include "gemflash/controller/settings.def"

    /** The read cache is there only for what is read ahead of streams. */
    bool cachesOnlyAhead() const
    {
        return read_cache == 0 && read_streams > 0;
    }

    uint64_t cacheBytes() const
    {
        // Each stream has what is being loaded, and as much that has been.
        return cachesOnlyAhead() ? 2 * read_ahead * read_streams : read_cache;
    }

    /** A write may complete before it is in flash. */
    bool writesBack() const
    {
        return buffer_size > 0 && buffer_policy == "write-back";
    }
};

} // namespace gemflash
