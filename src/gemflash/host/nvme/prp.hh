#pragma once

#include "gemflash/host/nvme/spec.hh"

namespace gemflash::nvme
{

/** A physically contiguous piece of host memory. */
struct Segment
{
    uint64_t address;
    uint32_t bytes;
};

/** Turns a command's PRP entries into segments, one list page at a time. */
class PrpWalk
{
  public:
    Status begin(const Command &command, uint32_t bytes);
    bool done() const { return bytesLeft == 0; }
    /** Until done: read nextList() into listBuffer(), then takeList(). */
    Segment nextList() const;
    void *listBuffer() { return list.data(); }
    Status takeList();

    const std::vector<Segment> &segments() const { return found; }

  private:
    void add(uint64_t address);
    Status addPage(uint64_t address);
    Status pointAt(uint64_t address, uint32_t alignment);

    std::vector<Segment> found;
    uint32_t bytesLeft = 0;
    uint64_t listAddress = 0;
    std::vector<uint64_t> list;
};

} // namespace gemflash::nvme
