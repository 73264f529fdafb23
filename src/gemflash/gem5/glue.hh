#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "base/logging.hh"
#include "base/named.hh"
#include "base/statistics.hh"
#include "base/trace.hh"
#include "gemflash/core/log.hh"
#include "gemflash/core/settings.hh"
#include "gemflash/core/stats.hh"
#include "sim/serialize.hh"

/** The model's errors, settings, logs and statistics, in gem5's terms. */
namespace gem5::flash
{

/** Calls into the model, and turns its errors into gem5's. */
template <class Work>
decltype(auto)
guarded(const Named &owner, Work &&work)
{
    try {
        return work();
    } catch (const gemflash::InputError &error) {
        fatal("%s: bad input: %s", owner.name(), error.what());
    } catch (const gemflash::RunError &error) {
        fatal("%s: %s", owner.name(), error.what());
    }
}

/** A parameter as the text that the model parses. */
template <class Value>
std::string
settingText(const Value &value)
{
    if constexpr (std::is_same_v<Value, bool>) {
        return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<Value>) {
        return std::to_string(value);
    } else {
        return value;
    }
}

/** Reads two lists of KEY=VALUE. */
gemflash::SettingTexts
policyOptions(std::vector<std::string> options,
              const std::vector<std::string> &ofExtensions = {});

/** Write and check the version that starts each of our checkpoint sections. */
void saveVersion(CheckpointOut &cp);
void checkVersion(const Named &owner, CheckpointIn &cp);

/** Sends a component's lines to a debug flag. */
class DebugLog : public gemflash::Log
{
  public:
    DebugLog(const debug::SimpleFlag &flag, std::string owner)
        : flag(flag), owner(std::move(owner))
    {}

    bool enabled() const override { return TRACING_ON && flag; }
    void write(const std::string &line) override;

  private:
    const debug::SimpleFlag &flag;
    std::string owner;
};

/** Shows a component's readings in stats.txt. */
class StatMirror
{
  public:
    void declare(statistics::Group &group, const gemflash::Readings &readings);
    void update(const gemflash::Readings &readings);

  private:
    std::vector<std::unique_ptr<statistics::Scalar>> scalars;
};

/** Readings as Python gets them. */
using NamedValues = std::vector<std::pair<std::string, double>>;
NamedValues namedValues(const gemflash::Readings &readings);

} // namespace gem5::flash

/**
 * What GEMFLASH_SETTING means while a .def file is included in a function
 * that copies the parameters `p` to the SettingTexts `texts`.
 */
#define GEMFLASH_COPY_PARAM(kind, field, key, fallback, range, meaning)       \
    texts[key] = ::gem5::flash::settingText(p.field);
