#include "gemflash/core/settings.hh"

#include <charconv>
#include <cmath>
#include <string_view>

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

/** How one kind of number is written. */
struct Notation
{
    const char *advice;
    /** The least step, if the value must be a whole number of them. */
    const char *step;
    std::vector<std::pair<std::string_view, double>> units;
};

constexpr double Ki = 1024;

std::string_view
trimmed(std::string_view text)
{
    const size_t first = text.find_first_not_of(" \t");
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::vector<std::string>
split(const std::string &text, const std::string &separator)
{
    std::vector<std::string> parts;
    size_t from = 0;
    size_t to = 0;
    do {
        to = text.find(separator, from);
        parts.emplace_back(trimmed(text.substr(from, to - from)));
        from = to + separator.size();
    } while (to != std::string::npos);
    return parts;
}

std::optional<double>
scaled(std::string_view text, const Notation &notation)
{
    text = trimmed(text);
    double number = 0;
    const auto [rest, error] =
        std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(number)) {
        return {};
    }
    const std::string_view unit = trimmed(text.substr(rest - text.data()));
    for (const auto &[name, scale] : notation.units) {
        if (name == unit) {
            return number * scale;
        }
    }
    // Zero is zero in any unit.
    return number == 0 && unit.empty() ? std::optional(0.0) : std::nullopt;
}

double
number(const Text &text, const Notation &notation)
{
    const std::optional<double> value = scaled(text.value, notation);
    if (!value) {
        refuseSetting(text.key, "cannot read '" + text.value + "'; write " +
                                    notation.advice);
    }
    const std::vector<std::string> bounds = split(text.range, "..");
    if (value < scaled(bounds.front(), notation) ||
        value > scaled(bounds.back(), notation)) {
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
    if (!trimmed(text.value).empty()) {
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
    return uint64_t(number(text, {"a whole number", "", {{"", 1}}}));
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
    return number(
        text,
        {"a number, such as 0.07 or 7%", nullptr, {{"", 1}, {"%", 0.01}}});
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
    return uint64_t(number(text, {"a size in B, KiB, MiB, GiB or TiB, such "
                                  "as 16KiB",
                                  " of bytes",
                                  {{"", 1},
                                   {"B", 1},
                                   {"KiB", Ki},
                                   {"MiB", Ki * Ki},
                                   {"GiB", Ki * Ki * Ki},
                                   {"TiB", Ki * Ki * Ki * Ki}}}));
}

Time
duration(const Text &text)
{
    return Time(number(text, {"a time in ps, ns, us, ms or s, such as 75us",
                              " of picoseconds",
                              {{"ps", 1},
                               {"ns", 1e3},
                               {"us", 1e6},
                               {"\u00b5s", 1e6},
                               {"ms", 1e9},
                               {"s", 1e12}}}));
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
    return number(
        text, {"an age in s, h, d or y, such as 365d",
               nullptr,
               {{"s", 1}, {"h", 3600}, {"d", 86400}, {"y", 365 * 86400.0}}});
}

uint64_t
rate(const Text &text)
{
    return uint64_t(number(text, {"a rate in MT/s or GT/s, such as 333MT/s",
                                  " of transfers a second",
                                  {{"MT/s", 1e6}, {"GT/s", 1e9}}}));
}

uint64_t
frequency(const Text &text)
{
    return uint64_t(
        number(text, {"a clock in kHz, MHz or GHz, such as 800MHz",
                      " of hertz",
                      {{"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}}}));
}

double
current(const Text &text)
{
    return number(text, {"a current in uA, mA or A, such as 20mA",
                         nullptr,
                         {{"uA", 1e-6}, {"mA", 1e-3}, {"A", 1}}});
}

double
voltage(const Text &text)
{
    return number(text, {"a voltage in mV or V, such as 3.3V",
                         nullptr,
                         {{"mV", 1e-3}, {"V", 1}}});
}

} // namespace setting
} // namespace gemflash
