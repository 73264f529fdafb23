#pragma once

#include "gemflash/core/packed_array.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * From slot to unit, as a real drive keeps in each page's spare area. A slot's
 * label stays after its unit has gone, so only the map says if it is valid.
 */
class ReverseMap
{
  public:
    ReverseMap(const Geometry &shape, uint64_t units)
        : geometry(shape), labels(shape.slots + shape.domains * Skew, units)
    {}

    void useHugePages() { labels.useHugePages(); }

    void label(uint32_t group, Slot slot, Unit unit)
    {
        const uint64_t at = slot.value + geometry.domainOf(group) * Skew;
        labels.set(at, unit.value);
        // Prefetch the next line, as the processor cannot follow one stream
        // of labels for each domain.
        labels.prefetch(at + LineLabels);
    }

    Unit unitAt(uint32_t group, uint32_t offset) const
    {
        return {labels.get(firstOf(group) + offset)};
    }

    /** The group's labels, or null if they take more than 32 bits each. */
    const uint32_t *narrowLabels(uint32_t group) const
    {
        return labels.narrow() ? labels.narrow() + firstOf(group) : nullptr;
    }

    /** Calls `use` with the group's labels, in any width. */
    template <class Use> void withLabels(uint32_t group, Use use)
    {
        labels.withEntries(firstOf(group), use);
    }

    void visitGroup(Archive &archive, uint32_t group, uint32_t slots)
    {
        labels.visit(archive, firstOf(group), slots);
    }

  private:
    /** The labels in a cache line. */
    static constexpr uint32_t LineLabels = 16;
    /**
     * A gap between the domains' labels. Without it, the places being written
     * would lie a power of two apart and evict each other from the caches.
     */
    static constexpr uint64_t Skew = 1024 + LineLabels;

    uint64_t firstOf(uint32_t group) const
    {
        return geometry.slotAt(group, 0).value +
               geometry.domainOf(group) * Skew;
    }

    const Geometry &geometry;
    PackedArray labels;
};

} // namespace gemflash
