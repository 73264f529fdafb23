#include "gemflash/ftl/parts/move_sorter.hh"

namespace gemflash
{

uint32_t
MoveSorter::takeRow(uint32_t victim, bool wasAdded)
{
    const uint32_t domain = geometry.domainOf(victim);
    const auto hasLeft = [&](Resident one) {
        return !mapping.holds(geometry.slotAt(victim, one.offset), one.unit);
    };
    for (auto list = waiting.begin(); list != waiting.end(); ++list) {
        const uint32_t point = allocator.pointForMoves(
            domain, separator.pointOf(separator.plan.hostStreams +
                                      (list - waiting.begin())));
        const size_t room = allocator.peek(domain, point).slots;
        if (room == 0 || (!wasAdded && list->size() < room)) {
            continue;
        }
        list->erase(std::remove_if(list->begin(), list->end(), hasLeft),
                    list->end());
        const auto later = std::find_if(
            list + 1, waiting.end(), [](auto &one) { return !one.empty(); });
        size_t count = std::min(room, list->size());
        if (!wasAdded || later != waiting.end()) {
            count -= count % (wasAdded ? geometry.normal.wordLine : room);
        }
        if (count > 0) {
            row.assign(list->begin(), list->begin() + count);
            list->erase(list->begin(), list->begin() + count);
            return point;
        }
        if (wasAdded && later != waiting.end()) {
            // Less than a word line is left, which goes with the next stream.
            later->insert(later->end(), list->begin(), list->end());
            list->clear();
        }
    }
    return NoIndex;
}

void
MoveSorter::clear()
{
    for (std::vector<Resident> &list : waiting) {
        list.clear();
    }
}

void
MoveSorter::visit(Archive &archive)
{
    const size_t streams = waiting.size();
    archive(waiting);
    waiting.resize(streams);
}

} // namespace gemflash
