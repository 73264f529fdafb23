#pragma once

#include <memory>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * A large array of addresses, 32 bits each if they fit. It starts as zeros,
 * and only the parts that are written take memory.
 */
class PackedArray
{
  public:
    PackedArray() = default;
    PackedArray(uint64_t size, uint64_t largest);

    static uint64_t bytesFor(uint64_t size, uint64_t largest)
    {
        return size * (largest > NoIndex ? 8 : 4);
    }

    bool allocated() const { return bool(memory); }
    /** For an array that will be written throughout, in random order. */
    void useHugePages();

    uint64_t get(uint64_t index) const
    {
        return wide ? as<uint64_t>()[index] : as<uint32_t>()[index];
    }

    void set(uint64_t index, uint64_t value)
    {
        if (wide) {
            as<uint64_t>()[index] = value;
        } else {
            as<uint32_t>()[index] = uint32_t(value);
        }
    }

    /** Calls `use` with a plain pointer, so that a loop tests no width. */
    template <class Use> void withEntries(uint64_t first, Use use)
    {
        if (wide) {
            use(as<uint64_t>() + first);
        } else {
            use(as<uint32_t>() + first);
        }
    }

    /** The entries, or null if they have 64 bits or are not allocated. */
    const uint32_t *narrow() const { return wide ? nullptr : as<uint32_t>(); }

    void prefetch(uint64_t index) const { fetchSoon(at(index)); }

    void visit(Archive &archive, uint64_t first, uint64_t count)
    {
        archive.bytes(at(first), at(first + count) - at(first));
    }

  private:
    struct Unmap
    {
        void operator()(void *address) const;
        size_t bytes;
    };

    template <class Word> Word *as() const
    {
        return static_cast<Word *>(memory.get());
    }
    char *at(uint64_t index) const
    {
        return as<char>() + (index << (wide ? 3 : 2));
    }

    std::unique_ptr<void, Unmap> memory{nullptr, Unmap{0}};
    bool wide = false;
};

} // namespace gemflash
