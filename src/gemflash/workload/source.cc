#include "gemflash/workload/source.hh"

namespace gemflash
{

RequestList::RequestList(std::vector<TimedCommand> list, Refill more)
    : commands(std::move(list)), refill(std::move(more))
{}

std::vector<TimedCommand>
RequestList::fromBytes(std::string_view bytes)
{
    const auto *first = reinterpret_cast<const TimedCommand *>(bytes.data());
    return {first, first + bytes.size() / sizeof(TimedCommand)};
}

bool
RequestList::next(TimedCommand &into)
{
    if (taken == commands.size() && refill) {
        commands = refill();
        taken = 0;
    }
    if (taken == commands.size()) {
        return false;
    }
    into = commands[taken++];
    fetchSoon(commands.data() + std::min(taken + 8, commands.size()));
    return true;
}

} // namespace gemflash
