#include "gemflash/ftl/stripe.hh"

#include <algorithm>
#include <array>
#include <string_view>

namespace gemflash
{

constexpr std::string_view Letters = "CWDP";

void
Stripe::checkOrder(const std::string &order)
{
    if (!std::is_permutation(order.begin(), order.end(), Letters.begin(),
                             Letters.end())) {
        refuseSetting("ftl.allocation_order",
                      "'" + order +
                          "' is not an order of channel, way, die and plane; "
                          "use each of C, W, D and P once");
    }
}

Stripe::Stripe(const Layout &shape, const std::string &order)
    : layout(shape), writeSlots(shape.programUnit),
      turnsPerDie(shape.writesRows ? 1 : shape.planes),
      turnCount(shape.dies * turnsPerDie), turnOf(turnCount)
{
    const std::array counts{layout.channels, layout.ways, layout.diesPerWay,
                            uint32_t(turnsPerDie)};
    for (uint32_t turn = 0; turn < turnOf.size(); ++turn) {
        std::array<uint32_t, 4> digit{};
        uint32_t rest = turn;
        for (const char letter : order) {
            const size_t level = Letters.find(letter);
            digit[level] = rest % counts[level];
            rest /= counts[level];
        }
        const uint32_t die =
            (digit[0] * layout.ways + digit[1]) * layout.diesPerWay + digit[2];
        dieAtTurn.push_back(die);
        rankAtTurn.push_back(digit[3]);
        turnOf[size_t(die) * turnsPerDie + digit[3]] = turn;
    }
    findFirstSlots();
}

void
Stripe::findFirstSlots()
{
    firstAtTurn.clear();
    for (uint32_t turn = 0; turn < turns(); ++turn) {
        firstAtTurn.push_back(firstSlot(dieAtTurn[turn]) +
                              uint64_t(rankAtTurn[turn]) * writeSlots);
    }
}

Unit
Stripe::unitAt(Slot slot) const
{
    const uint32_t die = layout.dieOf(layout.groupOf(slot));
    const uint64_t offset = slot - firstSlot(die);
    const uint64_t inDie = offset / writeSlots;
    const uint64_t write =
        inDie / turnsPerDie * turns() +
        turnOf[size_t(die) * turnsPerDie + inDie % turnsPerDie];
    return {write * writeSlots + offset % writeSlots};
}

uint64_t
Stripe::unitsOn(uint32_t die, uint64_t units) const
{
    const uint64_t perRound = uint64_t(turns()) * writeSlots;
    const uint64_t rest = units % perRound;
    uint64_t total = units / perRound * turnsPerDie * writeSlots;
    for (uint32_t rank = 0; rank < turnsPerDie; ++rank) {
        const uint64_t before =
            uint64_t(turnOf[size_t(die) * turnsPerDie + rank]) * writeSlots;
        total += std::min<uint64_t>(writeSlots, rest - std::min(rest, before));
    }
    return total;
}

void
Stripe::visit(Archive &archive)
{
    uint32_t slots = writeSlots;
    uint32_t perDie = turnsPerDie;
    archive(slots, perDie, dieAtTurn, rankAtTurn, turnOf);
    writeSlots = slots;
    turnsPerDie = perDie;
    turnCount = dieAtTurn.size();
    findFirstSlots();
}

} // namespace gemflash
