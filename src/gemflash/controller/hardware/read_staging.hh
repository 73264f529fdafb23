#pragma once

#include "gemflash/controller/settings.hh"
#include "gemflash/core/stats.hh"

namespace gemflash
{

/** The room for the data of host reads, from their start until it leaves. */
class ReadStaging
{
  public:
    explicit ReadStaging(const ControllerSettings &settings)
        : size(settings.read_staging)
    {}

    bool limited() const { return size > 0; }
    /** A read starts on any room, as its later pages need theirs later. */
    bool hasRoom() const { return used < size; }

    void take(Time now, uint64_t bytes)
    {
        account(now);
        used += bytes;
    }

    void give(Time now, uint64_t bytes)
    {
        account(now);
        used -= bytes;
    }

    struct Stats : StatGroup
    {
        Counter full{this, "time.full", StatUnit::Picosecond,
                     "No further read could start"};
    } stats;

  private:
    void account(Time now)
    {
        if (!hasRoom()) {
            stats.full += now - changedAt;
        }
        changedAt = now;
    }

    uint64_t size;
    uint64_t used = 0;
    Time changedAt = 0;
};

} // namespace gemflash
