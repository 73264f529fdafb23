#include "gemflash/ftl/parts/write_order.hh"

#include <algorithm>
#include <array>
#include <string_view>

namespace gemflash
{

constexpr std::string_view OrderLetters = "CWDP";

void
WriteOrder::check(const std::string &order)
{
    if (!std::is_permutation(order.begin(), order.end(), OrderLetters.begin(),
                             OrderLetters.end())) {
        refuseSetting("ftl.allocation_order",
                      "'" + order +
                          "' is not an order of channel, way, die and plane; "
                          "use each of C, W, D and P once");
    }
}

WriteOrder::WriteOrder(const Geometry &shape, const std::string &order)
    : geometry(shape), writeSlots(shape.programUnit),
      turnsPerDomain(shape.writesRows ? shape.stripeDies : shape.lanes),
      turnCount(shape.domains * turnsPerDomain), turnOf(turnCount)
{
    for (uint32_t turn = 0; turn < turnOf.size(); ++turn) {
        // A stripe's dies are already in order, so its turns come together.
        const auto [domain, rank] =
            geometry.isStriped()
                ? std::pair(turn / turnsPerDomain, turn % turnsPerDomain)
                : dieAndPlaneAt(turn, order);
        domainAtTurn.push_back(domain);
        rankAtTurn.push_back(rank);
        turnOf[size_t(domain) * turnsPerDomain + rank] = turn;
    }

    findFirstSlots();
}

std::pair<uint32_t, uint32_t>
WriteOrder::dieAndPlaneAt(uint32_t turn, const std::string &order) const
{
    const std::array counts{geometry.channels, geometry.ways,
                            geometry.diesPerWay};
    // The turns that pass before the plane changes.
    uint32_t run = 1;
    for (size_t i = 0; order[i] != 'P'; ++i) {
        run *= counts[OrderLetters.find(order[i])];
    }
    const uint32_t amongDies = turn / run / turnsPerDomain * run + turn % run;
    return {geometry.dieInOrder(order, amongDies),
            turn / run % turnsPerDomain};
}

void
WriteOrder::findFirstSlots()
{
    firstAtTurn.clear();
    for (uint32_t turn = 0; turn < turns(); ++turn) {
        firstAtTurn.push_back(firstSlot(domainAtTurn[turn]) +
                              uint64_t(rankAtTurn[turn]) * writeSlots);
    }
}

Unit
WriteOrder::unitAt(Slot slot) const
{
    const uint32_t domain = geometry.domainOf(geometry.groupOf(slot));
    const uint64_t offset = slot - firstSlot(domain);
    const uint64_t inDomain = offset / writeSlots;
    const uint64_t write =
        inDomain / turnsPerDomain * turns() +
        turnOf[size_t(domain) * turnsPerDomain + inDomain % turnsPerDomain];
    return {write * writeSlots + offset % writeSlots};
}

uint64_t
WriteOrder::unitsOn(uint32_t domain, uint64_t units) const
{
    const uint64_t perRound = uint64_t(turns()) * writeSlots;
    const uint64_t rest = units % perRound;
    uint64_t total = units / perRound * turnsPerDomain * writeSlots;
    for (uint32_t rank = 0; rank < turnsPerDomain; ++rank) {
        const uint64_t before =
            uint64_t(turnOf[size_t(domain) * turnsPerDomain + rank]) *
            writeSlots;
        total += std::min<uint64_t>(writeSlots, rest - std::min(rest, before));
    }
    return total;
}

void
WriteOrder::visit(Archive &archive)
{
    uint32_t slots = writeSlots;
    uint32_t perDomain = turnsPerDomain;
    archive(slots, perDomain, domainAtTurn, rankAtTurn, turnOf);
    writeSlots = slots;
    turnsPerDomain = perDomain;
    turnCount = domainAtTurn.size();
    findFirstSlots();
}

} // namespace gemflash
