#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Tells when the host has been quiet for a while. Its owner keeps one timer
 * for it: a call that returns true asks for check() at nextCheck().
 */
class IdleWatch
{
  public:
    IdleWatch(bool wanted, Time quietFor) : watching(wanted), delay(quietFor)
    {}

    bool enabled() const { return watching; }
    void disable() { watching = false; }
    bool hostIsIdle() const { return watching && checkAt == Never; }
    Time idleFor(Time now) const
    {
        return hostIsIdle() ? now - lastActivity : 0;
    }
    /** Never, unless the timer runs. */
    Time nextCheck() const { return checkAt; }

    bool noteActivity(Time now)
    {
        lastActivity = now;
        // A running timer is left alone, and set again when it rings.
        return checkAt == Never && check(now);
    }

    bool check(Time now)
    {
        const Time due = lastActivity + delay;
        checkAt = watching && due > now ? due : Never;
        return checkAt != Never;
    }

    void visit(Archive &archive) { archive(checkAt, lastActivity); }

  private:
    bool watching;
    Time delay;
    Time checkAt = Never;
    Time lastActivity = 0;
};

} // namespace gemflash
