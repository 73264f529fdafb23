#pragma once

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/parts/pacer.hh"
#include "gemflash/ftl/parts/separator.hh"
#include "gemflash/ftl/parts/write_order.hh"
#include "gemflash/media/op_builder.hh"

namespace gemflash
{

/**
 * Picks the domain for each host write, through the allocation policy. Each of
 * the plan's streams goes round the dies of its own set.
 */
class DomainRotation final : private Destinations
{
  public:
    /** A write goes to the SLC cache while there is one that has room. */
    DomainRotation(const FtlSettings &settings, const OpBuilder &builder,
                   const Allocator &space, const Pacer &pace,
                   const Separator &separator, FtlStats &stats)
        : order(builder.geometry, settings.allocation_order),
          plan(separator.plan), ops(builder), allocator(space), pacer(pace),
          cached(settings.slc_blocks > 0),
          policy("ftl.allocation", settings.allocation, settings.texts())
    {
        std::vector<DieSet> sets = plan.sets;
        const uint32_t each = ops.geometry.domains / plan.placement.groups;
        for (uint32_t i = 1; i < plan.placement.groupChoices(); ++i) {
            sets.push_back({(i - 1) * each, i * each, {}, {}});
        }
        for (const DieSet &set : sets) {
            for (uint32_t i = 0; i < plan.hostStreams; ++i) {
                streams.push_back({set, separator.pointOf(i)});
            }
        }
        policy.showStats(stats, "allocation");
    }

    /** NoIndex if no domain has room. */
    uint32_t nextDomain(uint32_t stream)
    {
        present = &streams[stream];
        // A domain that lags is passed over, unless no other has room.
        sparesLaggards = pacer.enabled() && present->set.domains() > 1;
        uint32_t at = present->turn;
        uint32_t passed = 0;
        for (; !hasRoom(order.domainAt(at)); at = turnAfter(at)) {
            if (++passed == size()) {
                if (!std::exchange(sparesLaggards, false)) {
                    return spills(stream)
                               ? nextDomain(stream % plan.hostStreams)
                               : NoIndex;
                }
                passed = 0;
            }
        }

        first = passed;
        const Destinations &offered = *this;
        if (const uint32_t chosen =
                policy.ask<&AllocationPolicy::choose>(offered);
            chosen != passed) {
            if (chosen >= size() || !accepts(chosen)) {
                policy.refuse(format("position %u of %u, which has no room",
                                     chosen, size()));
            }
            at = turnAt(chosen);
        }
        present->turn = turnAfter(at);
        return order.domainAt(at);
    }

    const DieSet &diesOf(uint32_t stream) const { return streams[stream].set; }

    /** The stream's next write goes to the SLC cache, so needs no pacing. */
    bool nextIsCached(uint32_t stream) const
    {
        if (!cached) {
            return false;
        }
        uint32_t at = streams[stream].turn;
        while (!streams[stream].set.has(order.domainAt(at))) {
            at = turnAfter(at);
        }
        return cacheHasRoom(order.domainAt(at));
    }

    /** The write point for a domain that nextDomain() has just given. */
    uint32_t pointIn(uint32_t domain) const
    {
        return cacheHasRoom(domain) ? Separator::SlcPoint : present->point;
    }

    void visit(Archive &archive)
    {
        uint32_t count = archive.version() >= 2 ? streams.size() : 1;
        if (archive.version() >= 2) {
            archive(count);
        }
        for (uint32_t stream = 0; stream < count; ++stream) {
            // Both counts follow from settings that may have changed.
            uint32_t &turn = streams[stream % streams.size()].turn;
            archive(turn);
            turn %= size();
        }
    }

    /** What the policy remembers, which only a checkpoint keeps. */
    void visitPolicy(Archive &archive) { policy.visitState(archive); }

  private:
    struct Stream
    {
        DieSet set;
        uint32_t point;
        uint32_t turn = 0;
    };

    /** A reclaim group that is too full to collect hands its writes on. */
    bool spills(uint32_t stream)
    {
        if (plan.placement.groups == 1 || stream < plan.hostStreams) {
            return false;
        }
        const DieSet &set = streams[stream].set;
        for (uint32_t domain = set.firstDomain; domain < set.endDomain;
             ++domain) {
            if (!pacer.isOverfull(domain)) {
                return false;
            }
        }
        return true;
    }

    bool cacheHasRoom(uint32_t domain) const
    {
        return cached && allocator.hasRoom(domain, Separator::SlcPoint);
    }
    bool hasRoom(uint32_t domain) const
    {
        return present->set.has(domain) &&
               (cacheHasRoom(domain) ||
                (allocator.hasRoom(domain, present->point) &&
                 !(sparesLaggards && pacer.lags(domain))));
    }
    uint32_t turnAfter(uint32_t at) const
    {
        return at + 1 < size() ? at + 1 : 0;
    }
    uint32_t turnAt(uint32_t position) const
    {
        return (present->turn + position) % order.turns();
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
    const FtlPlan &plan;
    const OpBuilder &ops;
    const Allocator &allocator;
    const Pacer &pacer;
    bool cached;
    Chosen<AllocationPolicy> policy;
    std::vector<Stream> streams;
    /** The one that nextDomain() was last asked about. */
    Stream *present = nullptr;
    bool sparesLaggards = false;
};

} // namespace gemflash
