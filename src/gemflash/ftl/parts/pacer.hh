#pragma once

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/parts/allocator.hh"

namespace gemflash
{

/**
 * Follows each domain's victim and free space, and asks the pacing policy when
 * to collect and when to let the host write.
 */
class Pacer
{
  public:
    /** What a policy that watches the host is told. */
    class Host
    {
      public:
        virtual ~Host() = default;
        virtual uint32_t requests() const = 0;
        virtual Time idleFor() const = 0;
    };

    /** Each of the plan's sets of dies is paced by a policy of its own. */
    Pacer(const FtlContext &context, GroupTable &table, const Allocator &space,
          FtlStats &stats);

    bool enabled() const { return pacing; }
    bool watchesHost() const
    {
        return pacing && sets[0].policy.ask<&PacingPolicy::watchesHost>();
    }
    void watch(const Host &one) { host = watchesHost() ? &one : nullptr; }

    /** The group that the domain is emptying, or NoIndex. */
    uint32_t victimOf(uint32_t domain) const { return domains[domain].victim; }
    /** It was chosen for room, so it may wait while there is enough. */
    bool victimIsForGain(uint32_t domain) const
    {
        return domains[domain].forGain;
    }
    void beginVictim(uint32_t victim, bool forGain);
    void endVictim(uint32_t domain) { domains[domain].victim = NoIndex; }
    /** So many more of the victim's units have taken room, but not moved. */
    void noteMoving(uint32_t domain, int64_t units)
    {
        domains[domain].moving += units;
    }

    // The rest is only for one that is enabled().

    /** Measures the domain again. `extra` slots are wanted above the mark. */
    bool wantsCollection(uint32_t domain, double extra = 0);
    /** It is so much shorter of room than the rest that writes should pass. */
    bool lags(uint32_t domain) const;
    /** For one with no room: it has no victim, or one fuller than the drive.
     */
    bool isOverfull(uint32_t domain) const;
    /** The mean of the set's domains, as they were last measured. */
    Pressure pressure(uint32_t set = 0) const;
    /** See PacingPolicy::admit(). */
    Time admit(uint32_t set, Time now, uint64_t units, double backlog);

    void visit(Archive &archive);
    /** What the policy remembers, which only a checkpoint keeps. */
    void visitPolicy(Archive &archive);

  private:
    struct Domain
    {
        uint32_t victim = NoIndex;
        uint32_t validWhenTaken = 0;
        bool forGain = false;
        /** The dead slots of the last victim that was chosen for room. */
        uint32_t gain = 0;
        int64_t moving = 0;
        int64_t shortfall = 0;
        uint32_t set = 0;

        void visit(Archive &archive)
        {
            archive(victim, validWhenTaken, forGain, gain, shortfall);
        }
    };

    struct Set
    {
        Chosen<PacingPolicy> policy;
        double domains;
        /** The plan's times are for all the dies, so these take longer. */
        double slowness;
        // Sums over its domains.
        int64_t shortfall = 0;
        int64_t gain = 0;
    };

    int64_t freeSlots(uint32_t domain, uint32_t victimUnits) const;
    Pressure pressureOf(const Set &set, double shortfall, double gain) const;
    void addUpSets();

    const Geometry &geometry;
    const FtlPlan &plan;
    GroupTable &groups;
    const Allocator &allocator;
    const Host *host = nullptr;
    std::vector<Set> sets;
    bool pacing;
    std::vector<Domain> domains;
};

} // namespace gemflash
