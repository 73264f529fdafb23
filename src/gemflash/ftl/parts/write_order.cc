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
      turnsPerDomain(shape.writesRows ? 1 : shape.lanes),
      turnCount(shape.domains * turnsPerDomain), turnOf(turnCount)
{
    const std::array counts{geometry.channels, geometry.ways,
                            geometry.diesPerWay, uint32_t(turnsPerDomain)};
    for (uint32_t turn = 0; turn < turnOf.size(); ++turn) {
        std::array<uint32_t, 4> digit{};
        uint32_t rest = turn;
        for (const char letter : order) {
            const size_t level = OrderLetters.find(letter);
            digit[level] = rest % counts[level];
            rest /= counts[level];
        }
        const uint32_t domain = geometry.domainOfDie(
            (digit[0] * geometry.ways + digit[1]) * geometry.diesPerWay +
            digit[2]);
        domainAtTurn.push_back(domain);
        rankAtTurn.push_back(digit[3]);
        turnOf[size_t(domain) * turnsPerDomain + digit[3]] = turn;
    }
    findFirstSlots();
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
