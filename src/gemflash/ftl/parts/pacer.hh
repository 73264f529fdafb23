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
    /** It counts the room of the write points `host` and `collection`. */
    Pacer(const FtlContext &context, GroupTable &table, const Allocator &space,
          uint32_t host, uint32_t collection);

    bool enabled() const { return pacing; }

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
    /** The mean of the domains, as they were last measured. */
    Pressure pressure() const;
    /** See PacingPolicy::admit(). */
    Time admit(Time now, uint64_t units, double backlog)
    {
        Pressure drive = pressure();
        drive.backlog = backlog;
        return policy->admit(now, units, drive);
    }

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

        void visit(Archive &archive)
        {
            archive(victim, validWhenTaken, forGain, gain, shortfall);
        }
    };

    int64_t freeSlots(uint32_t domain);
    int64_t roomAt(uint32_t domain, uint32_t point) const;
    Pressure pressureOf(double shortfall, double gain, uint32_t count) const;

    const Geometry &geometry;
    const FtlPlan &plan;
    GroupTable &groups;
    const Allocator &allocator;
    uint32_t hostPoint;
    uint32_t collectionPoint;
    std::string policyName;
    std::unique_ptr<PacingPolicy> policy;
    bool pacing;
    std::vector<Domain> domains;
    // Sums over the domains.
    int64_t totalShortfall = 0;
    int64_t totalGain = 0;
};

} // namespace gemflash
