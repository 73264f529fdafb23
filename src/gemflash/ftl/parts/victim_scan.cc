#include "gemflash/ftl/parts/victim_scan.hh"

#include <algorithm>

namespace gemflash
{

void
VictimScan::begin(uint32_t group)
{
    victim = group;
    cursor = listedTo = nextResident = 0;
    residents.clear();
    laneRows.assign(geometry.lanes, 0);
}

bool
VictimScan::nextRow(const Extent &room, std::vector<Move> &moves, bool alone)
{
    gather(room, moves);
    if (moves.empty() && alone) {
        // The units that are left had their copies spoilt by failed programs.
        begin(victim);
        gather(room, moves);
        GEMFLASH_CHECK(!moves.empty());
    }
    return !moves.empty();
}

uint32_t
VictimScan::nextSortedRow(MoveSorter &sorter, std::vector<Move> &moves,
                          bool alone)
{
    uint32_t point = sort(sorter, moves);
    if (point == NoIndex && alone) {
        begin(victim);
        point = sort(sorter, moves);
        GEMFLASH_CHECK(point != NoIndex);
    }
    return point;
}

uint32_t
VictimScan::sort(MoveSorter &sorter, std::vector<Move> &moves)
{
    uint32_t point = sorter.takeRow(victim, /*wasAdded=*/false);
    for (bool more = true; point == NoIndex && more;) {
        moves.clear();
        more = takeUnits(1, moves);
        if (!more || sorter.add(victim, {moves[0].unit, moves[0].from})) {
            point = sorter.takeRow(victim, !more);
        }
    }
    moves.clear();
    for (size_t i = 0; point != NoIndex && i < sorter.row.size(); ++i) {
        moves.emplace_back(sorter.row[i].unit, sorter.row[i].offset,
                           Move::Source::Read);
    }
    return point;
}

void
VictimScan::rowEnded(const std::vector<Move> &moves)
{
    for (size_t i = 0; !pagesUnderWay.empty() && i < moves.size(); ++i) {
        if (moves[i].source == Move::Source::Copyback) {
            pagesUnderWay.erase(std::remove(pagesUnderWay.begin(),
                                            pagesUnderWay.end(),
                                            moves[i].from),
                                pagesUnderWay.end());
        }
    }
}

/** Lists the next part of the victim; false if there is none. */
bool
VictimScan::listMore()
{
    const uint32_t from = std::max(listedTo, cursor);
    listedTo = std::min(from + Mapping::SlotsAtOnce, groups.slotsUsed(victim));
    residents.clear();
    nextResident = 0;
    mapping.listValid(victim, from, listedTo, residents);
    return from < listedTo;
}

void
VictimScan::gather(const Extent &room, std::vector<Move> &moves)
{
    moves.clear();
    if (!copyback) {
        takeUnits(room.slots, moves);
        return;
    }
    const bool samePageLayout = !geometry.isSlc(victim);
    while (moves.size() < room.slots) {
        const uint32_t at = room.offset + moves.size();
        if (samePageLayout && at % geometry.slotsPerPage == 0 &&
            takePage(geometry.place(geometry.normal, at).lane, moves)) {
            continue;
        }
        if (!takeUnits(1, moves)) {
            return;
        }
        // The unit may be on its way already, as part of a whole page.
        const uint32_t from = moves.back().from;
        if (std::count(pagesUnderWay.begin(), pagesUnderWay.end(),
                       from - from % geometry.slotsPerPage) > 0) {
            moves.pop_back();
        }
    }
}

/** Takes the next `count` valid units; false if the victim has fewer. */
inline bool
VictimScan::takeUnits(uint32_t count, std::vector<Move> &moves)
{
    const Slot first = geometry.slotAt(victim, 0);
    const UnitMap &map = mapping.unitMap();
    do {
        const Resident *const all = residents.data();
        for (const size_t end = residents.size(); nextResident < end;) {
            const auto [unit, from] = all[nextResident++];
            map.prefetch(
                all[std::min<size_t>(nextResident + 1, end - 1)].unit);
            if (map.get(unit) == first + from) {
                moves.emplace_back(unit, from, Move::Source::Read);
                if (--count == 0) {
                    cursor = from + 1;
                    return true;
                }
            }
        }
    } while (listMore());

    cursor = groups.slotsUsed(victim);
    return false;
}

/** Takes the lane's next page that is valid throughout, if it has one. */
bool
VictimScan::takePage(uint32_t lane, std::vector<Move> &moves)
{
    const uint32_t slots = geometry.slotsPerPage;
    const size_t before = moves.size();
    for (uint32_t &row = laneRows[lane];; ++row) {
        const uint32_t first = row * geometry.normal.stripe + lane * slots;
        if (first >= groups.slotsUsed(victim)) {
            return false;
        }
        for (uint32_t from = first; first >= cursor && from < first + slots;
             ++from) {
            const Unit unit = mapping.unitAt(victim, from);
            if (mapping.holds(geometry.slotAt(victim, from), unit)) {
                moves.emplace_back(unit, from, Move::Source::Copyback);
            }
        }
        if (moves.size() == before + slots) {
            ++row;
            pagesUnderWay.push_back(first);
            return true;
        }
        moves.erase(moves.begin() + before, moves.end());
    }
}

} // namespace gemflash
