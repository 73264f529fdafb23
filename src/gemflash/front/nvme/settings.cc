#include "gemflash/front/nvme/settings.hh"

namespace gemflash
{

void
NvmeSettings::check() const
{
    if (block_size != 512 && block_size != 4096) {
        refuseSetting(
            "nvme.block_size",
            sizeText(block_size) +
                " is not a format of the namespace; use 512B or 4KiB");
    }
    const uint64_t below = uint64_t(1) << (63 - __builtin_clzll(max_transfer));
    if (max_transfer != below) {
        refuseSetting("nvme.max_transfer",
                      sizeText(max_transfer) + " is not a power of two; use " +
                          sizeText(below) + " or " + sizeText(2 * below));
    }
}

} // namespace gemflash
