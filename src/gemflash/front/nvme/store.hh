#pragma once

#include <array>
#include <map>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash::nvme
{

/** The host's bytes, by logical address. Pages of zeros take no memory. */
class Store
{
  public:
    void read(uint64_t offset, uint64_t bytes, uint8_t *into) const;
    void write(uint64_t offset, uint64_t bytes, const uint8_t *from);
    /** Its cost grows with the pages stored, not with the range's length. */
    void zero(uint64_t offset, uint64_t bytes);
    uint64_t bytesHeld() const { return pages.size() * sizeof(Page); }
    void visit(Archive &archive);

  private:
    using Page = std::array<uint8_t, 4096>;

    static constexpr Page Zeros{};

    /** By the offset of their first byte. */
    std::map<uint64_t, Page> pages;
};

} // namespace gemflash::nvme
