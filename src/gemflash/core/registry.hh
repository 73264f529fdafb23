#pragma once

#include <memory>
#include <string>
#include <typeinfo>

#include "gemflash/core/registrations.hh"

namespace gemflash
{

/**
 * Finds a policy by name. A policy's file adds itself as it is loaded, whether
 * with the model or as an extension:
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
        return addRegistration({kind(), name, &build<Concrete>});
    }

    /** Those that ship. */
    static std::vector<std::string> names() { return namesWith({}); }

    /** Those, and the ones of the extensions that `texts` lists. */
    static std::vector<std::string> namesWith(const SettingTexts &texts)
    {
        std::vector<std::string> all;
        for (const Registration &one : registrationsOf(kind(), "", texts)) {
            all.push_back(one.name);
        }
        return all;
    }

    /** Builds the policy `name`, which is the value of the setting `key`. */
    static std::unique_ptr<Policy>
    make(const char *key, const std::string &name, const SettingTexts &texts)
    {
        // Build every policy once, so that a bad option is refused even if its
        // policy is not in use.
        for (const Registration &one : registrationsOf(kind(), key, texts)) {
            built(one, key, texts);
        }
        return built(find(key, name, texts), key, texts);
    }

    /** Throws InputError if no policy has that name. */
    static Registration find(const char *key, const std::string &name,
                             const SettingTexts &texts)
    {
        return findRegistration(kind(), key, name, texts);
    }

  private:
    static const char *kind() { return typeid(Policy).name(); }

    template <class Concrete> static void *build(const SettingTexts &texts)
    {
        if constexpr (std::is_constructible_v<Concrete, SettingTexts>) {
            return static_cast<Policy *>(new Concrete(texts));
        } else {
            return static_cast<Policy *>(new Concrete());
        }
    }

    static std::unique_ptr<Policy>
    built(const Registration &one, const char *key, const SettingTexts &texts)
    {
        try {
            return std::unique_ptr<Policy>(
                static_cast<Policy *>(one.build ? one.build(texts) : nullptr));
        } catch (...) {
            rethrowBlaming(one.title(key));
        }
    }
};

} // namespace gemflash
