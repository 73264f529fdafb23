#include "gemflash/core/stats.hh"

namespace gemflash
{

void
StatGroup::derive(std::string name, StatUnit unit, const char *meaning,
                  std::function<double()> compute)
{
    entries.push_back(
        {std::move(name), unit, meaning, nullptr, std::move(compute)});
}

void
StatGroup::read(Readings &into, const std::string &prefix) const
{
    for (const Entry &entry : entries) {
        into.push_back(
            {prefix + entry.name, entry.unit, entry.meaning,
             entry.counter ? double(*entry.counter) : entry.compute()});
    }
}

void
StatGroup::reset()
{
    for (const Entry &entry : entries) {
        if (entry.counter) {
            *entry.counter = 0;
        }
    }
}

} // namespace gemflash
