#include "gemflash/workload/source.hh"

namespace gemflash
{

RequestList::RequestList(std::vector<TimedCommand> list, Refill more)
    : commands(std::move(list)), refill(std::move(more))
{}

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
    __builtin_prefetch(commands.data() + std::min(taken + 8, commands.size()));
    return true;
}

} // namespace gemflash
