#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gemflash/core/errors.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/** Settings as the user wrote them, by dotted key. Lists use commas. */
using SettingTexts = std::map<std::string, std::string>;

/** The base of every struct whose members are GEMFLASH_SETTINGs. */
class SettingGroup
{
  public:
    explicit SettingGroup(SettingTexts texts = {}) : given(std::move(texts)) {}

    const SettingTexts &texts() const { return given; }

  protected:
    std::string text(const char *key, const char *fallback) const
    {
        const auto found = given.find(key);
        return found == given.end() ? fallback : found->second;
    }

  private:
    SettingTexts given;
};

/** Throws "KEY: PROBLEM"; the hosts add the file and line from the key. */
[[noreturn]] void refuseSetting(const std::string &key,
                                const std::string &problem);

/** Writes a size in the largest unit that divides it, as "192KiB". */
std::string sizeText(uint64_t bytes);

/** The kinds of setting. A range is "LOW..HIGH", or "a|b" for a Choice. */
namespace setting
{

struct Text
{
    std::string value;
    const char *key;
    const char *range;
};

uint32_t count(const Text &text);
uint64_t bigCount(const Text &text);
std::vector<uint32_t> counts(const Text &text);
double real(const Text &text);
std::vector<double> reals(const Text &text);
bool flag(const Text &text);
std::string choice(const Text &text);
/** Free text, such as a path or a policy's name. */
std::string words(const Text &text);
/** In bytes. */
uint64_t size(const Text &text);
Time duration(const Text &text);
std::vector<Time> durations(const Text &text);
/** Empty for "auto". */
std::optional<Time> autoDuration(const Text &text);
/** In seconds, for times too long to count in picoseconds. */
double age(const Text &text);
/** In transfers per second. */
uint64_t rate(const Text &text);
/** In hertz. */
uint64_t frequency(const Text &text);
/** In amperes. */
double current(const Text &text);
/** In volts. */
double voltage(const Text &text);

} // namespace setting
} // namespace gemflash

/**
 * Declares a setting, once. This makes the C++ field. Python reads the same
 * line for the gem5 parameter, the TOML key, --set and the reference page, so
 * the last four arguments must be string literals.
 */
#define GEMFLASH_SETTING(kind, field, key, fallback, range, meaning)          \
    decltype(::gemflash::setting::kind({})) field =                           \
        ::gemflash::setting::kind({text(key, fallback), key, range});
