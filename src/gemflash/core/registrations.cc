#include "gemflash/core/registrations.hh"

#include <algorithm>
#include <mutex>

#include <dlfcn.h>

namespace gemflash
{
namespace
{

/** What the process has loaded. A library is never unloaded or changed. */
struct Libraries
{
    std::mutex lock;
    /** By path. The model itself has the empty one. */
    std::map<std::string, std::vector<Registration>> contents;
    std::string loading;
};

Libraries &
libraries()
{
    static Libraries all;
    return all;
}

/** Python loads the model privately, but an extension calls into it. */
void
offerModelSymbols()
{
    Dl_info model{};
    if (dladdr(reinterpret_cast<void *>(&addRegistration), &model) != 0) {
        dlopen(model.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    }
}

std::vector<Registration>
contentsOf(const std::string &extension, const std::string &path)
{
    Libraries &all = libraries();
    const std::scoped_lock alone(all.lock);
    if (!path.empty() && all.contents.count(path) == 0) {
        offerModelSymbols();
        all.loading = path;
        if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
            throw InputError(format("extension: %s does not load: %s",
                                    extension.c_str(), dlerror()));
        }
        suspectExtensions();
    }
    return all.contents[path];
}

/** Each setting whose key has that prefix, under the rest of its key. */
SettingTexts
under(const std::string &prefix, const SettingTexts &texts)
{
    SettingTexts found;
    for (auto at = texts.lower_bound(prefix);
         at != texts.end() && at->first.rfind(prefix, 0) == 0; ++at) {
        found[at->first.substr(prefix.size())] = at->second;
    }
    return found;
}

std::string
ownerOf(const Registration &one)
{
    return one.extension.empty() ? "gemflash"
                                 : "the extension " + one.extension;
}

} // namespace

std::string
Registration::title(const char *key) const
{
    return key + ("=" + name) +
           (extension.empty() ? "" : " (of " + ownerOf(*this) + ")");
}

bool
addRegistration(const Registration &one) noexcept
{
    // Whoever loads an extension holds the lock already.
    libraries().contents[libraries().loading].push_back(one);
    return true;
}

std::vector<Registration>
registrationsOf(const char *kind, const char *key, const SettingTexts &texts)
{
    SettingTexts paths = under("extension:", texts);
    paths[""] = "";
    std::vector<Registration> found;
    for (const auto &[extension, path] : paths) {
        for (Registration &one : contentsOf(extension, path)) {
            one.extension = extension;
            if (one.kind == kind) {
                found.push_back(one);
            }
        }
    }
    for (const auto &[name, extension] :
         under(format("python:%s:", key), texts)) {
        found.push_back({kind, name, nullptr, extension});
    }
    std::stable_sort(found.begin(), found.end(), [](auto &one, auto &other) {
        return one.name < other.name;
    });
    const auto twice = std::adjacent_find(
        found.begin(), found.end(),
        [](auto &one, auto &other) { return one.name == other.name; });
    if (twice != found.end()) {
        throw InputError(format("extension: the name '%s' is taken twice, by "
                                "%s and by %s; rename one",
                                twice->name.c_str(), ownerOf(twice[0]).c_str(),
                                ownerOf(twice[1]).c_str()));
    }
    return found;
}

Registration
findRegistration(const char *kind, const char *key, const std::string &name,
                 const SettingTexts &texts)
{
    std::string known;
    for (const Registration &one : registrationsOf(kind, key, texts)) {
        if (one.name == name) {
            return one;
        }
        known += (known.empty() ? "" : ", ") + one.name;
    }
    refuseSetting(key, "'" + name + "' is unknown; use one of " + known +
                           ", or give your own with --extension");
}

} // namespace gemflash
