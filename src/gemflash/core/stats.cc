#include "gemflash/core/stats.hh"

#include <algorithm>
#include <set>

#include "gemflash/core/errors.hh"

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
StatGroup::include(const std::string &prefix, const StatGroup &part)
{
    for (const Entry &entry : part.entries) {
        entries.push_back(entry);
        entries.back().name = prefix + '.' + entry.name;
    }
}

void
StatGroup::checkNames(const std::string &owner) const
{
    std::set<std::string> seen;
    for (const Entry &entry : entries) {
        const std::string &name = entry.name;
        const bool plain =
            name[0] >= 'a' &&
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") ==
                std::string::npos;
        if (!plain || !seen.insert(name).second) {
            throw InputError(format(
                "%s has a statistic '%s', %s", owner.c_str(), name.c_str(),
                plain ? "but that name is taken; rename it"
                      : "but a name needs the form of hot_units; rename it"));
        }
    }
}

void
StatGroup::read(Readings &into, const std::string &prefix) const
{
    for (const Entry &entry : entries) {
        into.push_back(
            {prefix + entry.name, entry.unit, entry.meaning,
             entry.counter ? double(*entry.counter) : entry.compute()});
    }
    if (!absorbed) {
        return;
    }
    Readings more;
    absorbed->read(more, prefix);
    for (const Reading &one : more) {
        const auto same =
            std::find_if(into.begin(), into.end(), [&](const Reading &other) {
                return other.name == one.name;
            });
        if (same == into.end()) {
            into.push_back(one);
        } else {
            same->value += one.value;
        }
    }
}

void
StatGroup::reset()
{
    if (absorbed) {
        absorbed->reset();
    }
    for (const Entry &entry : entries) {
        if (entry.counter) {
            *entry.counter = 0;
        }
    }
}

} // namespace gemflash
