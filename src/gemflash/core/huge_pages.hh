#pragma once

#include <cstddef>
#include <vector>

namespace gemflash
{

void *allocateTable(size_t bytes);
void freeTable(void *table, size_t bytes);

/**
 * An allocator that puts arrays of 1 MiB or more on huge pages, to reduce TLB
 * misses and page faults.
 */
template <class Value> struct HugePages
{
    using value_type = Value;

    HugePages() = default;
    template <class Other> explicit HugePages(const HugePages<Other> &) {}

    Value *allocate(size_t count)
    {
        return static_cast<Value *>(allocateTable(count * sizeof(Value)));
    }
    void deallocate(Value *table, size_t count)
    {
        freeTable(table, count * sizeof(Value));
    }

    bool operator==(HugePages) const { return true; }
    bool operator!=(HugePages) const { return false; }
};

/** A vector that may be large, and is used in random order. */
template <class Value> using Table = std::vector<Value, HugePages<Value>>;

} // namespace gemflash
