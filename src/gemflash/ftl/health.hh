#pragma once

namespace gemflash
{

/** What a drive tells its host of its own condition. */
struct DriveHealth
{
    /** The share left of the blocks that it could lose and stay writable. */
    double spare = 1;
    bool readOnly = false;
};

} // namespace gemflash
