#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gemflash
{

/** fio's random map: which of a file's blocks this pass has used. */
class RandomMap
{
  public:
    explicit RandomMap(uint64_t blocks) : count(blocks) {}

    /** `block` if it is free, or else the next free one, going round. */
    std::optional<uint64_t> freeFrom(uint64_t block);
    /** Takes up to `most` blocks, as far as they are free; says how many. */
    uint64_t take(uint64_t first, uint64_t most);
    void clear() { levels.clear(); }

  private:
    std::optional<uint64_t> firstFree(size_t level, uint64_t from) const;

    uint64_t count;
    /**
     * A set bit of level 0 is a free block, and one of a higher level is a
     * word below that has any. They are made on first use.
     */
    std::vector<std::vector<uint64_t>> levels;
};

} // namespace gemflash
