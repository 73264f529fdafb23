#include "gemflash/host/nvme/prp.hh"

#include <algorithm>

namespace gemflash::nvme
{

Status
PrpWalk::begin(const Command &command, uint32_t bytes)
{
    found.clear();
    bytesLeft = bytes;
    if (done()) {
        return Status::Success;
    }
    if (command.prp1 % sizeof(uint32_t) != 0) {
        return Status::InvalidPrpOffset;
    }
    add(command.prp1);
    if (done()) {
        return Status::Success;
    }
    return bytesLeft <= PageBytes ? addPage(command.prp2)
                                  : pointAt(command.prp2, sizeof(uint64_t));
}

Segment
PrpWalk::nextList() const
{
    return {listAddress, uint32_t(list.size() * sizeof(uint64_t))};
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

void
PrpWalk::add(uint64_t address)
{
    const auto bytes =
        std::min<uint32_t>(bytesLeft, PageBytes - address % PageBytes);
    bytesLeft -= bytes;
    // Nothing precedes address 0, though the sum wraps round to it.
    if (!found.empty() && address != 0 &&
        found.back().address + found.back().bytes == address) {
        found.back().bytes += bytes;
    } else {
        found.push_back({address, bytes});
    }
}

Status
PrpWalk::addPage(uint64_t address)
{
    if (address % PageBytes != 0) {
        return Status::InvalidPrpOffset;
    }
    add(address);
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
