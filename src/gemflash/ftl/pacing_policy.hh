#pragma once

#include "gemflash/core/policy.hh"

namespace gemflash
{

/**
 * How collection stands against the host. Free space counts the free groups,
 * the room in open ones, and the share of the victim that has been emptied, so
 * it changes smoothly. The mark is the least at which the host never has to
 * wait for a group, plus the margin.
 */
struct Pressure
{
    /** Slots by which a domain's free space is below its mark, or above. */
    double shortfall = 0;
    /** The shortfall at which the host may begin to run out of room. */
    double margin = 0;
    /** The share of the victim that was not valid when it was chosen. */
    double gain = 1;
    /** About how long the whole drive takes for each slot of it, in ps. */
    double slotTime = 0;
    /** Over which the shortfall is the mean. */
    uint32_t domains = 1;
    /** For admit(): the share of the write buffer that waits for flash. */
    double backlog = 0;
    /** For collects(): the units that the victim, if any, still holds. */
    uint32_t victimUnits = 0;
    uint32_t groupSlots = 0;

    // These two are 0 unless the policy watchesHost().

    /** The host's requests that are in the drive. */
    uint32_t requests = 0;
    /** How long the host has been quiet, once that is ftl.idle_delay. */
    Time idleFor = 0;
};

/** Decides when collection runs, and how fast the host may write meanwhile. */
class PacingPolicy : public PolicyBase
{
  public:
    /** If not, nothing else is asked, and no mark is kept. */
    virtual bool paces() const { return true; }

    /** If so, collects() is also asked when the host falls idle. */
    virtual bool watchesHost() const { return false; }

    /**
     * Whether a domain goes on collecting. It is asked after each write there,
     * and each row that is moved. With no room the domain collects anyway.
     */
    virtual bool collects(const Pressure &domain) const
    {
        return domain.shortfall > 0;
    }

    /** A write of `units` is let in. Returns when the next one may be. */
    virtual Time admit(Time now, uint64_t units, const Pressure &drive) = 0;
};

} // namespace gemflash
