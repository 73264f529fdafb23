#pragma once

#include <algorithm>

#include "gemflash/front/nvme/spec.hh"

namespace gemflash::nvme
{

/** A physically contiguous piece of host memory. */
struct Segment
{
    uint64_t address;
    uint32_t bytes;
    /** A bit bucket: the host does not want these bytes of a read. */
    bool unwanted = false;
};

/** Turns a command's data pointer into segments, one list page at a time. */
class DataWalk
{
  public:
    virtual ~DataWalk() = default;

    Status begin(const Command &command, uint32_t bytes)
    {
        found.clear();
        bytesLeft = bytes;
        return done() ? Status::Success : takeCommand(command);
    }
    bool done() const { return bytesLeft == 0; }
    /**
     * Until done(), the caller reads the host memory that nextList() names
     * into listBuffer(), and then calls takeList().
     */
    Segment nextList() const
    {
        return {listAddress, uint32_t(list.size() * sizeof(uint64_t))};
    }
    void *listBuffer() { return list.data(); }
    virtual Status takeList() = 0;

    const std::vector<Segment> &segments() const { return found; }

  protected:
    virtual Status takeCommand(const Command &command) = 0;

    /** Takes as much of the segment as the command still needs. */
    void add(Segment next)
    {
        next.bytes = std::min(next.bytes, bytesLeft);
        bytesLeft -= next.bytes;
        // Merge adjacent segments. One that ends at 2^64 is not adjacent to
        // address 0, though the sum wraps round to 0.
        if (!found.empty() && found.back().unwanted == next.unwanted &&
            next.address != 0 &&
            found.back().address + found.back().bytes == next.address) {
            found.back().bytes += next.bytes;
        } else {
            found.push_back(next);
        }
    }

    uint32_t bytesLeft = 0;
    uint64_t listAddress = 0;
    std::vector<uint64_t> list;

  private:
    std::vector<Segment> found;
};

/** Walks physical region page (PRP) entries: one address for each page. */
class PrpWalk final : public DataWalk
{
  public:
    Status takeList() override;

  private:
    Status takeCommand(const Command &command) override;
    Status addPage(uint64_t address);
    Status pointAt(uint64_t address, uint32_t alignment);
};

/** Walks a scatter gather list (SGL), ignoring any excess beyond the data. */
class SglWalk final : public DataWalk
{
  public:
    Status takeList() override;

  private:
    Status takeCommand(const Command &command) override;
    Status take(uint64_t address, uint64_t lengthAndType);
    Status follow(uint64_t address, uint32_t bytes, bool last);
    Status prepareList();

    bool toHost = false;
    /** Descriptors left in the current segment, from listAddress on. */
    uint32_t descriptorsLeft = 0;
    bool inLastSegment = false;
    /** Descriptors since the last that described any data. */
    uint32_t barren = 0;
};

} // namespace gemflash::nvme
