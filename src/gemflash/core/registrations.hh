#pragma once

#include "gemflash/core/settings.hh"

namespace gemflash
{

/**
 * A policy or an FTL that has added itself to a Registry.
 *
 * A drive sees those that ship, and those of its own extensions. Its host
 * lists these among its settings, under keys that no drive file can have:
 *
 *     "extension:NAME"       the path of the extension's library
 *     "python:KEY:POLICY"    the extension that has such a policy in Python
 */
struct Registration
{
    /** What an error calls it, if the setting `key` has named it. */
    std::string title(const char *key) const;

    /** Stands for the interface that it implements. */
    std::string kind;
    std::string name;
    /** Returns a new one, as that interface. Null for one in Python. */
    void *(*build)(const SettingTexts &) = nullptr;
    /** Empty for one that ships. */
    std::string extension = {};
};

/** Only from a static initialiser. */
bool addRegistration(const Registration &one) noexcept;

/**
 * Those of one kind, by name. It loads the extensions' libraries, and throws
 * InputError if one will not load or a name is taken twice.
 */
std::vector<Registration> registrationsOf(const char *kind, const char *key,
                                          const SettingTexts &texts);

Registration findRegistration(const char *kind, const char *key,
                              const std::string &name,
                              const SettingTexts &texts);

} // namespace gemflash
