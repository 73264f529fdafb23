#pragma once

#include <map>
#include <memory>
#include <string>

#include "gemflash/core/settings.hh"

namespace gemflash
{

/**
 * Finds a policy by name. A policy's file adds itself as the program loads:
 *
 *     const bool Added = Registry<VictimPolicy>::add<Greedy>("greedy");
 *
 * A policy with options takes the SettingTexts in its constructor.
 */
template <class Policy> class Registry
{
  public:
    template <class Concrete> static bool add(const char *name) noexcept
    {
        return makers().emplace(name, &build<Concrete>).second;
    }

    static std::vector<std::string> names()
    {
        std::vector<std::string> all;
        for (const auto &entry : makers()) {
            all.push_back(entry.first);
        }
        return all;
    }

    /** Builds the policy `name`, which is the value of the setting `key`. */
    static std::unique_ptr<Policy>
    make(const char *key, const std::string &name, const SettingTexts &texts)
    {
        std::string known;
        for (const auto &[other, maker] : makers()) {
            known += (known.empty() ? "" : "|") + other;
            // Build every policy once, so that a bad option is refused even if
            // its policy is not in use.
            maker(texts);
        }
        return makers().at(setting::choice({name, key, known.c_str()}))(texts);
    }

  private:
    using Maker = std::unique_ptr<Policy> (*)(const SettingTexts &);

    template <class Concrete>
    static std::unique_ptr<Policy> build(const SettingTexts &texts)
    {
        if constexpr (std::is_constructible_v<Concrete, SettingTexts>) {
            return std::make_unique<Concrete>(texts);
        } else {
            return std::make_unique<Concrete>();
        }
    }

    static std::map<std::string, Maker> &makers()
    {
        static std::map<std::string, Maker> all;
        return all;
    }
};

} // namespace gemflash
