#include "gemflash/front/nvme/data_walk.hh"

namespace gemflash::nvme
{

Status
PrpWalk::takeCommand(const Command &command)
{
    if (command.prp1 % sizeof(uint32_t) != 0) {
        return Status::InvalidPrpOffset;
    }
    add({command.prp1, uint32_t(PageBytes - command.prp1 % PageBytes)});
    if (done()) {
        return Status::Success;
    }
    return bytesLeft <= PageBytes ? addPage(command.prp2)
                                  : pointAt(command.prp2, sizeof(uint64_t));
}

Status
PrpWalk::takeList()
{
    // A list too short for the data ends in a pointer to the next one.
    const bool chained = list.size() < divideUp(bytesLeft, PageBytes);
    for (size_t entry = 0; entry < list.size() - chained; ++entry) {
        if (addPage(list[entry]) != Status::Success) {
            return Status::InvalidPrpOffset;
        }
    }
    return chained ? pointAt(list.back(), PageBytes) : Status::Success;
}

Status
PrpWalk::addPage(uint64_t address)
{
    if (address % PageBytes != 0) {
        return Status::InvalidPrpOffset;
    }
    add({address, PageBytes});
    return Status::Success;
}

Status
PrpWalk::pointAt(uint64_t address, uint32_t alignment)
{
    if (address % alignment != 0) {
        return Status::InvalidPrpOffset;
    }
    listAddress = address;
    list.resize(
        std::min(divideUp(bytesLeft, PageBytes),
                 (PageBytes - address % PageBytes) / sizeof(uint64_t)));
    return Status::Success;
}

} // namespace gemflash::nvme
