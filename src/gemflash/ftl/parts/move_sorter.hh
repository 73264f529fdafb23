#pragma once

#include "gemflash/ftl/parts/allocator.hh"
#include "gemflash/ftl/parts/separator.hh"

namespace gemflash
{

/**
 * Sorts a victim's valid units into rows for collection's streams. Only the
 * victim's last row is padded, as with one stream, so it is sure of a gain.
 */
class MoveSorter
{
  public:
    MoveSorter(const Geometry &shape, Separator &streams, const Mapping &maps,
               const Allocator &space)
        : geometry(shape), separator(streams), mapping(maps), allocator(space),
          waiting(streams.plan.movingStreams)
    {}

    /** True if that stream has now gathered a row. */
    bool add(uint32_t victim, Resident resident)
    {
        std::vector<Resident> &list =
            waiting[separator.streamForMove(resident.unit, victim)];
        list.push_back(resident);
        return list.size() >= geometry.normal.row;
    }

    /**
     * Fills `row`, and returns its write point; or NoIndex if no stream has
     * enough. Once the whole victim `wasAdded`, anything is enough.
     */
    uint32_t takeRow(uint32_t victim, bool wasAdded);
    std::vector<Resident> row;

    void clear();
    void visit(Archive &archive);

  private:
    const Geometry &geometry;
    Separator &separator;
    const Mapping &mapping;
    const Allocator &allocator;
    /** By stream. */
    std::vector<std::vector<Resident>> waiting;
};

} // namespace gemflash
