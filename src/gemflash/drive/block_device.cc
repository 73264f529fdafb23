#include "gemflash/drive/block_device.hh"

#include "gemflash/core/settings.hh"

namespace gemflash
{

void
refuseZones(const BlockDevice &drive, const std::string &host)
{
    if (drive.zones()) {
        refuseSetting("ftl.mapping", host + " writes in place, which zones do "
                                            "not allow; use page");
    }
}

} // namespace gemflash
