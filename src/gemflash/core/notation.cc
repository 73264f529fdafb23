#include "gemflash/core/notation.hh"

#include <charconv>
#include <cmath>
#include <locale>
#include <map>
#include <string>

namespace gemflash
{

const Notation &
Notation::of(std::string_view kind)
{
    constexpr double Ki = 1024;
    constexpr double Day = 86400;
    static const std::map<std::string_view, Notation> notations{
        {"count", {"a whole number", "", {{"", 1}}}},
        {"real",
         {"a number, such as 0.07 or 7%", nullptr, {{"%", 0.01}, {"", 1}}}},
        {"size",
         {"a size in B, KiB, MiB, GiB or TiB, such as 16KiB",
          " of bytes",
          {{"", 1},
           {"B", 1},
           {"KiB", Ki},
           {"MiB", Ki * Ki},
           {"GiB", Ki * Ki * Ki},
           {"TiB", Ki * Ki * Ki * Ki}}}},
        {"duration",
         {"a time in ps, ns, us, ms or s, such as 75us",
          " of picoseconds",
          {{"ps", 1},
           {"ns", 1e3},
           {"us", 1e6},
           {"\u00b5s", 1e6},
           {"ms", 1e9},
           {"s", 1e12}}}},
        {"age",
         {"an age in s, h, d or y, such as 365d",
          nullptr,
          {{"s", 1}, {"h", 3600}, {"d", Day}, {"y", 365 * Day}}}},
        {"rate",
         {"a rate in MT/s or GT/s, such as 333MT/s",
          " of transfers a second",
          {{"MT/s", 1e6}, {"GT/s", 1e9}}}},
        {"frequency",
         {"a clock in kHz, MHz or GHz, such as 800MHz",
          " of hertz",
          {{"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}}}},
        {"current",
         {"a current in uA, mA or A, such as 20mA",
          nullptr,
          {{"uA", 1e-6}, {"mA", 1e-3}, {"A", 1}}}},
        {"voltage",
         {"a voltage in mV or V, such as 3.3V",
          nullptr,
          {{"mV", 1e-3}, {"V", 1}}}}};
    return notations.at(kind);
}

std::optional<double>
Notation::read(std::string_view text) const
{
    text = withoutBlanks(text);
    double number = 0;
    const auto [rest, error] =
        std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(number)) {
        return {};
    }
    const std::string_view unit =
        withoutBlanks(text.substr(rest - text.data()));
    for (const auto &[name, scale] : units) {
        if (name == unit) {
            return number * scale;
        }
    }
    // Zero needs no unit, as it is the same in all of them.
    return number == 0 && unit.empty() ? std::optional(0.0) : std::nullopt;
}

std::optional<double>
readFioAmount(std::string_view text)
{
    constexpr double Most = 0x1p62;
    double number = -1;
    const char *end = text.data() + text.size();
    std::string unit(std::from_chars(text.data(), end, number).ptr, end);
    for (char &letter : unit) {
        letter = std::tolower(letter, std::locale::classic());
    }
    const size_t power = std::string_view("kmgtp").find(unit[0]);
    if (power != std::string_view::npos) {
        number = std::ldexp(number, int(power + 1) * 10);
        unit.erase(0, unit[1] == 'i' ? 2 : 1);
    }
    if (number >= 0 && number <= Most && (unit.empty() || unit == "b")) {
        return number;
    }
    return {};
}

std::string_view
withoutBlanks(std::string_view text)
{
    const size_t first = text.find_first_not_of(" \t");
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

} // namespace gemflash
