#include "gemflash/workload/source.hh"

namespace gemflash
{

RequestList::RequestList(std::vector<TimedCommand> list, Refill more,
                         double sectorsWritten)
    : commands(std::move(list)), refill(std::move(more)),
      written(sectorsWritten)
{}

std::vector<TimedCommand>
RequestList::fromBytes(std::string_view bytes)
{
    const auto *first = reinterpret_cast<const TimedCommand *>(bytes.data());
    return {first, first + bytes.size() / sizeof(TimedCommand)};
}

Writing
RequestList::writing(uint64_t requests) const
{
    return requests == NoLimit ? Writing{written, 0, written} : Writing{};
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

Rehearsal
RequestList::rehearsal() const
{
    if (refill) {
        return givenRehearsal;
    }
    Rehearsal own;
    for (const auto &[time, command] : commands) {
        own.sectors =
            std::max(own.sectors, command.first.value + command.sectors);
        own.writes |= command.op == Op::Write && command.sectors > 0;
    }
    if (own.writes) {
        own.commands = std::make_shared<RequestList>(
            commands, [again = commands] { return again; });
    }
    return own;
}

} // namespace gemflash
