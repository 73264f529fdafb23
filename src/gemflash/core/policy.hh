#pragma once

#include <functional>

#include "gemflash/core/archive.hh"
#include "gemflash/core/registry.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** What every kind of policy has. */
class PolicyBase
{
  public:
    PolicyBase() = default;
    /** A copy has no statistics, as each counts in its own policy. */
    PolicyBase(const PolicyBase &) {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies nothing.
    PolicyBase &operator=(const PolicyBase &) { return *this; }
    virtual ~PolicyBase() = default;

    /** Lists, for checkpoints, whatever it remembers between choices. */
    virtual void visit(Archive &) {}

    /** Its own, each a member: `Counter hits{&stats, "hits", "Meaning"};` */
    StatGroup stats;
};

/** The policy that a setting names. Its faults end the run under that name. */
template <class Policy> class Chosen
{
  public:
    Chosen(const char *key, std::string value, const SettingTexts &texts)
        : policy(Registry<Policy>::make(key, value, texts)),
          title(Registry<Policy>::find(key, value, texts).title(key)),
          name(std::move(value))
    {}

    /** Takes the host's own policy instead, and lets its exceptions pass. */
    void replaceWith(std::shared_ptr<Policy> own)
    {
        policy = std::move(own);
        blames = false;
    }

    /** Calls one of the policy's functions. */
    template <auto Function, class... Arguments>
    decltype(auto) ask(Arguments &&...arguments) const
    {
        try {
            return (*policy.*Function)(std::forward<Arguments>(arguments)...);
        } catch (...) {
            if (blames) {
                rethrowBlaming(title);
            }
            throw;
        }
    }

    /** Ends the run. `choice` says what it chose, and why that cannot be. */
    [[noreturn]] void refuse(const std::string &choice) const
    {
        throw RunError(title + " chose " + choice);
    }

    /** Adds its statistics to `group`, each as PREFIX.NAME. */
    void showStats(StatGroup &group, const std::string &prefix) const
    {
        static_cast<PolicyBase &>(*policy).stats.checkNames(title);
        group.include(prefix, static_cast<PolicyBase &>(*policy).stats);
    }

    /** False if what is being loaded is the state of another policy. */
    bool visitState(Archive &archive)
    {
        bool visited = false;
        archive.policySection(name, [&](Archive &own) {
            ask<&Policy::visit>(own);
            visited = true;
        });
        return visited;
    }

  private:
    std::shared_ptr<Policy> policy;
    std::string title;
    std::string name;
    bool blames = true;
};

} // namespace gemflash
