#pragma once

#include "gemflash/ftl/victim_policy.hh"
#include "gemflash/media/issuer.hh"

namespace gemflash
{

/** A unit that is about to be programmed. */
struct Placing
{
    Unit unit;
    /** The tenant and its hint; DriveItself while collection moves it. */
    Issuer issuer;
    bool moving = false;
    /**
     * The stream that holds its old copy, or NoIndex if it has none. A fill
     * and the SLC cache count as stream 0.
     */
    uint32_t stream = NoIndex;
    /** Host units written to the drive since that copy's group was filled. */
    uint64_t age = 0;
};

/**
 * Sorts data into streams, each of which fills groups of its own. The host's
 * streams are numbered from 0, and those of collection follow them.
 */
class SeparationPolicy : public PolicyBase
{
  public:
    /** Each stream keeps a group open in every domain, out of the spare. */
    static constexpr uint32_t MostStreams = 32;

    /** At least one of each. With just one of each, it chooses nothing. */
    virtual uint32_t hostStreams() const { return 1; }
    virtual uint32_t movingStreams() const { return 1; }

    /** Comes before any choice. Units count from 0 up to `units`. */
    virtual void start(uint64_t /*units*/) {}

    /** One of the host's streams, or of collection's if the unit is moving. */
    virtual uint32_t choose(const Placing &data) = 0;

    /**
     * Lets some full groups rest: ftl.gc is offered only those that are at
     * least half as ripe as the domain's ripest. It must not be negative.
     */
    virtual double ripeness(uint32_t /*stream*/, const Candidate & /*group*/)
    {
        return 1;
    }
};

} // namespace gemflash
