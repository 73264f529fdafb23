#include "gemflash/front/nvme/data_walk.hh"

namespace gemflash::nvme
{

namespace
{

constexpr uint32_t DescriptorBytes = 16;
/** The most descriptors in a row with no data. It ends a list that loops. */
constexpr uint32_t MostBarren = 256;

/** The type in the upper half; the subtype, Address, is 0. */
enum Identifier : uint8_t
{
    DataBlock = 0x00,
    BitBucket = 0x10,
    NextSegment = 0x20,
    LastSegment = 0x30
};

} // namespace

Status
SglWalk::takeCommand(const Command &command)
{
    toHost = bit(command.opcode, 1);
    descriptorsLeft = barren = 0;
    inLastSegment = false;
    const Status status = take(command.prp1, command.prp2);
    return status == Status::Success ? prepareList() : status;
}

Status
SglWalk::takeList()
{
    for (size_t word = 0; word < list.size() && !done(); word += 2) {
        listAddress += DescriptorBytes;
        --descriptorsLeft;
        const Status status = take(list[word], list[word + 1]);
        if (status != Status::Success) {
            return status;
        }
    }
    return prepareList();
}

Status
SglWalk::take(uint64_t address, uint64_t lengthAndType)
{
    const auto length = uint32_t(lengthAndType);
    const uint64_t kind = lengthAndType >> 56;
    if (kind != DataBlock && kind != BitBucket && kind != NextSegment &&
        kind != LastSegment) {
        return Status::InvalidSglType;
    }
    if (kind != BitBucket && length > 0 && address + length - 1 < address) {
        return Status::InvalidSglLength;
    }
    // A bit bucket in a write counts as having no length.
    if (length > 0 && (kind == DataBlock || (kind == BitBucket && toHost))) {
        add({address, length, kind == BitBucket});
        barren = 0;
        return Status::Success;
    }
    if (++barren > MostBarren) {
        return Status::InvalidSglCount;
    }
    return kind >= NextSegment ? follow(address, length, kind == LastSegment)
                               : Status::Success;
}

Status
SglWalk::follow(uint64_t address, uint32_t bytes, bool last)
{
    if (descriptorsLeft > 0) {
        return Status::InvalidSglCount;
    }
    if (inLastSegment || bytes == 0 || bytes % DescriptorBytes != 0 ||
        address % sizeof(uint64_t) != 0) {
        return Status::InvalidSglSegment;
    }
    listAddress = address;
    descriptorsLeft = bytes / DescriptorBytes;
    inLastSegment = last;
    return Status::Success;
}

Status
SglWalk::prepareList()
{
    list.resize(size_t(2) *
                std::min(descriptorsLeft, PageBytes / DescriptorBytes));
    return done() || !list.empty() ? Status::Success
                                   : Status::InvalidSglLength;
}

} // namespace gemflash::nvme
