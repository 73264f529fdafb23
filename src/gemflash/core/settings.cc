#include "gemflash/core/settings.hh"

#include <cmath>
#include <string_view>

#include "gemflash/core/notation.hh"

namespace gemflash
{

void
refuseSetting(const std::string &key, const std::string &problem)
{
    throw InputError(key + ": " + problem);
}

std::string
sizeText(uint64_t bytes)
{
    const char *unit = "B";
    for (const char *larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (bytes == 0 || bytes % 1024 != 0) {
            break;
        }
        bytes /= 1024;
        unit = larger;
    }
    return std::to_string(bytes) + unit;
}

namespace setting
{
namespace
{

std::vector<std::string>
split(const std::string &text, const std::string &separator)
{
    std::vector<std::string> parts;
    size_t from = 0;
    size_t to = 0;
    do {
        to = text.find(separator, from);
        parts.emplace_back(withoutBlanks(text.substr(from, to - from)));
        from = to + separator.size();
    } while (to != std::string::npos);
    return parts;
}

/** Reads a number of some kind of Notation, and checks its range. */
double
number(const Text &text, std::string_view kind)
{
    const Notation &notation = Notation::of(kind);
    const std::optional<double> value = notation.read(text.value);
    if (!value) {
        refuseSetting(text.key, "cannot read '" + text.value + "'; write " +
                                    notation.advice);
    }
    const std::vector<std::string> bounds = split(text.range, "..");
    if (value < notation.read(bounds.front()) ||
        value > notation.read(bounds.back())) {
        refuseSetting(text.key, text.value + " is out of range; use " +
                                    bounds.front() + " to " + bounds.back());
    }
    if (!notation.step) {
        return *value;
    }
    // Decimal fractions such as 3.8 are a little off in binary.
    const double whole = std::round(*value);
    if (std::abs(*value - whole) > whole * 1e-15) {
        refuseSetting(text.key, text.value + " is not a whole number" +
                                    notation.step + "; round it");
    }
    return whole;
}

template <class Value>
std::vector<Value>
listOf(const Text &text, Value (*parse)(const Text &))
{
    std::vector<Value> values;
    if (!withoutBlanks(text.value).empty()) {
        for (const std::string &part : split(text.value, ",")) {
            values.push_back(parse({part, text.key, text.range}));
        }
    }
    return values;
}

} // namespace

uint64_t
bigCount(const Text &text)
{
    return uint64_t(number(text, "count"));
}

uint32_t
count(const Text &text)
{
    return uint32_t(bigCount(text));
}

std::vector<uint32_t>
counts(const Text &text)
{
    return listOf(text, count);
}

double
real(const Text &text)
{
    return number(text, "real");
}

std::vector<double>
reals(const Text &text)
{
    return listOf(text, real);
}

bool
flag(const Text &text)
{
    return choice({text.value, text.key, "true|false"}) == "true";
}

std::string
choice(const Text &text)
{
    std::string listed;
    for (const std::string &option : split(text.range, "|")) {
        if (option == text.value) {
            return option;
        }
        listed += (listed.empty() ? "" : ", ") + option;
    }
    refuseSetting(text.key,
                  "'" + text.value + "' is unknown; use one of " + listed);
}

std::string
words(const Text &text)
{
    return text.value;
}

uint64_t
size(const Text &text)
{
    return uint64_t(number(text, "size"));
}

Time
duration(const Text &text)
{
    return Time(number(text, "duration"));
}

std::vector<Time>
durations(const Text &text)
{
    return listOf(text, duration);
}

std::optional<Time>
autoDuration(const Text &text)
{
    return text.value == "auto" ? std::nullopt : std::optional(duration(text));
}

double
age(const Text &text)
{
    return number(text, "age");
}

uint64_t
rate(const Text &text)
{
    return uint64_t(number(text, "rate"));
}

uint64_t
frequency(const Text &text)
{
    return uint64_t(number(text, "frequency"));
}

double
current(const Text &text)
{
    return number(text, "current");
}

double
voltage(const Text &text)
{
    return number(text, "voltage");
}

} // namespace setting
} // namespace gemflash
