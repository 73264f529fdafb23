#pragma once

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/parts/pacer.hh"
#include "gemflash/ftl/parts/separator.hh"
#include "gemflash/ftl/parts/wear_watch.hh"

namespace gemflash
{

/**
 * Decides when a domain collects, and which group. The victim policy chooses
 * only among groups that are safe, so that no policy can stall a drive.
 */
class VictimChooser final : private Allocator::Observer
{
  public:
    VictimChooser(const FtlContext &context, GroupTable &table,
                  Allocator &space, Pacer &pace, Separator &streams,
                  FtlStats &counters);

    bool anyNeedy() const { return !needy.empty(); }
    /** Domains that are short of room, or with a group that must move. */
    const std::vector<uint32_t> &needyDomains();
    /** Asks for a closed group to be moved soon; false if that is no news. */
    bool reclaim(uint32_t group);

    /** A group to empty whose units are sure of room, or NoIndex. */
    uint32_t take(uint32_t domain, bool hostIdle);
    /** Whether to move more of the victim now. Pacing lets it wait. */
    bool goesOn(uint32_t domain, bool hostIdle)
    {
        return !pacer.enabled() || isPressing(domain, hostIdle);
    }
    /** A failed program took that room away, so the victim must wait. */
    void giveBack(uint32_t victim);
    /** The victim has been emptied, erased and released to the allocator. */
    void finished(uint32_t victim);

    void forgetWear() { wear.forgetWear(); }
    void visit(Archive &archive);
    /** What the policy remembers, which only a checkpoint keeps. */
    void visitPolicy(Archive &archive) { policy.visitState(archive); }

  private:
    friend struct Version1Tables;

    struct Domain
    {
        /** Full SLC groups, oldest first. To empty one is to fold it. */
        std::vector<uint32_t> toFold;
        /** Groups to move whatever the gain: failed, disturbed or cold. */
        std::vector<uint32_t> toMove;
        bool collecting = false;
        /** Its last victim came from `toMove`. */
        bool movedLast = false;
        /** It is in `needy`. */
        bool listed = false;

        void visit(Archive &archive)
        {
            archive(toFold, toMove, collecting, movedLast, listed);
        }
    };

    void groupTaken(uint32_t domain) override { noteNeed(domain); }
    void groupClosed(uint32_t group) override;

    bool isShort(uint32_t domain) const
    {
        return pacer.enabled() ? pacer.wantsCollection(domain, thresholdSlots)
                               : allocator.freeGroups(domain) <= reserve;
    }

    bool wantsRoomWhileIdle(uint32_t domain) const;
    bool isPressing(uint32_t domain, bool hostIdle) const;
    bool isNeedy(uint32_t domain) const;

    void noteNeed(uint32_t domain);
    void noteAllNeeds();
    void endCollecting(uint32_t domain);
    bool fitsOpenGroup(uint32_t domain, uint32_t group);
    uint32_t chooseToMove(uint32_t domain);
    uint32_t chooseForGain(uint32_t domain);

    const FtlSettings &settings;
    const Geometry &geometry;
    GroupTable &groups;
    Allocator &allocator;
    Pacer &pacer;
    FtlStats &stats;
    Separator &separator;
    double thresholdSlots;
    /** With no pacing, the free groups at which collection runs. */
    uint32_t reserve;
    bool movesColdData;
    Chosen<VictimPolicy> policy;
    Random random;
    WearWatch wear;
    std::vector<Domain> domains;
    /** In the order in which their need arose. Some may need nothing now. */
    std::vector<uint32_t> needy;
};

} // namespace gemflash
