#pragma once

#include "gemflash/ftl/parts/move_sorter.hh"
#include "gemflash/ftl/parts/mover.hh"

namespace gemflash
{

/** Walks through a victim, and picks the valid units for each new row. */
class VictimScan
{
  public:
    /** With `mayCopyBack`, a wholly valid page stays inside its lane. */
    VictimScan(const Geometry &shape, const GroupTable &table, Mapping &maps,
               bool mayCopyBack)
        : geometry(shape), groups(table), mapping(maps), copyback(mayCopyBack)
    {}

    /** Starts at the group's first slot. */
    void begin(uint32_t group);
    /**
     * Replaces `moves` with at most the units for `room`; false if there are
     * none. While it is `alone`, with no other row under way, it finds any
     * that the victim still has.
     */
    bool nextRow(const Extent &room, std::vector<Move> &moves, bool alone);
    /** The same through `sorter`. Returns the row's write point, or NoIndex.
     */
    uint32_t nextSortedRow(MoveSorter &sorter, std::vector<Move> &moves,
                           bool alone);
    /** The row's programs have ended. */
    void rowEnded(const std::vector<Move> &moves);

    void visit(Archive &archive)
    {
        if (archive.loading()) {
            begin(victim);
        }
        archive(victim, cursor, laneRows);
    }

    /** NoIndex while its domain is not collecting. */
    uint32_t victim = NoIndex;

  private:
    void gather(const Extent &room, std::vector<Move> &moves);
    uint32_t sort(MoveSorter &sorter, std::vector<Move> &moves);
    bool listMore();
    bool takeUnits(uint32_t count, std::vector<Move> &moves);
    bool takePage(uint32_t lane, std::vector<Move> &moves);

    const Geometry &geometry;
    const GroupTable &groups;
    Mapping &mapping;
    bool copyback;
    /** The next slot to look at. */
    uint32_t cursor = 0;
    /** For copyback: the next row to look at in each lane. */
    std::vector<uint32_t> laneRows;
    /** The first slots of the pages that are being copied back. */
    std::vector<uint32_t> pagesUnderWay;
    /** What was valid when it was listed, from the cursor to `listedTo`. */
    std::vector<Resident> residents;
    uint32_t nextResident = 0;
    uint32_t listedTo = 0;
};

} // namespace gemflash
