#pragma once

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/parts/pacer.hh"
#include "gemflash/ftl/parts/write_order.hh"
#include "gemflash/media/op_builder.hh"

namespace gemflash
{

/** Picks the domain for each host write, through the allocation policy. */
class DomainRotation final : private Destinations
{
  public:
    /**
     * A write goes to the write point `cache` while that has room, and else
     * to `host`. `cache` is NoIndex if there is none.
     */
    DomainRotation(const FtlSettings &settings, const OpBuilder &builder,
                   const Allocator &space, const Pacer &pace, uint32_t host,
                   uint32_t cache)
        : order(builder.geometry, settings.allocation_order), ops(builder),
          allocator(space), pacer(pace), hostPoint(host), cachePoint(cache),
          policyName(settings.allocation),
          policy(Registry<AllocationPolicy>::make("ftl.allocation", policyName,
                                                  settings.texts()))
    {}

    /** NoIndex if no domain has room. */
    uint32_t nextDomain()
    {
        // A domain that lags is passed over, unless no other has room.
        sparesLaggards = pacer.enabled() && ops.geometry.domains > 1;
        uint32_t at = turn;
        uint32_t passed = 0;
        for (; !hasRoom(order.domainAt(at)); at = turnAfter(at)) {
            if (++passed == size()) {
                if (!std::exchange(sparesLaggards, false)) {
                    return NoIndex;
                }
                passed = 0;
            }
        }

        first = passed;
        if (const uint32_t chosen = policy->choose(*this); chosen != passed) {
            if (chosen >= size() || !accepts(chosen)) {
                throw RunError(
                    "the allocation policy chose a die with no room");
            }
            at = turnAt(chosen);
        }
        turn = turnAfter(at);
        return order.domainAt(at);
    }

    /** The next write will go to the SLC cache, and so needs no pacing. */
    bool nextIsCached() const { return cacheHasRoom(order.domainAt(turn)); }

    /** The write point that takes the domain's next host write. */
    uint32_t pointIn(uint32_t domain) const
    {
        return cacheHasRoom(domain) ? cachePoint : hostPoint;
    }

    void visit(Archive &archive)
    {
        archive(turn);
        // The number of turns follows from settings that may have changed.
        turn %= size();
    }

    /** What the policy remembers, which only a checkpoint keeps. */
    void visitPolicy(Archive &archive)
    {
        archive.policySection(policyName,
                              [this](Archive &own) { policy->visit(own); });
    }

  private:
    bool cacheHasRoom(uint32_t domain) const
    {
        return cachePoint != NoIndex && allocator.hasRoom(domain, cachePoint);
    }
    bool hasRoom(uint32_t domain) const
    {
        return cacheHasRoom(domain) ||
               (allocator.hasRoom(domain, hostPoint) &&
                !(sparesLaggards && pacer.lags(domain)));
    }
    uint32_t turnAfter(uint32_t at) const
    {
        return at + 1 < size() ? at + 1 : 0;
    }
    uint32_t turnAt(uint32_t position) const
    {
        return (turn + position) % order.turns();
    }

    // What the policy sees. Its positions count from the present turn.
    uint32_t size() const override { return order.turns(); }
    bool accepts(uint32_t position) const override
    {
        return hasRoom(order.domainAt(turnAt(position)));
    }
    uint32_t load(uint32_t position) const override
    {
        return ops.load(order.domainAt(turnAt(position)));
    }

    WriteOrder order;
    const OpBuilder &ops;
    const Allocator &allocator;
    const Pacer &pacer;
    uint32_t hostPoint;
    uint32_t cachePoint;
    std::string policyName;
    std::unique_ptr<AllocationPolicy> policy;
    uint32_t turn = 0;
    bool sparesLaggards = false;
};

} // namespace gemflash
