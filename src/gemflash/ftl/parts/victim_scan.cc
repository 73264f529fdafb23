#include "gemflash/ftl/parts/victim_scan.hh"

#include <algorithm>

namespace gemflash
{

void
VictimScan::begin(uint32_t group)
{
    victim = group;
    cursor = 0;
    listed = false;
    laneRows.assign(geometry.lanes, 0);
}

void
VictimScan::nextRow(const Extent &room, std::vector<Move> &moves)
{
    gather(room, moves);
    if (moves.empty()) {
        // The units that are left had their copies spoilt by failed programs.
        begin(victim);
        gather(room, moves);
    }
    GEMFLASH_CHECK(!moves.empty());
}

void
VictimScan::gather(const Extent &room, std::vector<Move> &moves)
{
    if (!std::exchange(listed, true)) {
        mapping.listValid(victim, cursor, residents);
        nextResident = 0;
    }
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
        // The unit may be in this row already, as part of a whole page.
        const uint32_t from = moves.back().from;
        if (std::any_of(
                moves.begin(), moves.end() - 1,
                [from](const Move &one) { return one.from == from; })) {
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
    const Resident *const all = residents.data();
    for (const size_t end = residents.size(); nextResident < end;) {
        const auto [unit, from] = all[nextResident++];
        map.prefetch(all[std::min<size_t>(nextResident + 1, end - 1)].unit);
        if (map.get(unit) == first + from) {
            moves.emplace_back(unit, from, Move::Source::Read);
            if (--count == 0) {
                cursor = from + 1;
                return true;
            }
        }
    }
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
        const uint32_t first = row * geometry.normal.row + lane * slots;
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
            return true;
        }
        moves.erase(moves.begin() + before, moves.end());
    }
}

} // namespace gemflash
