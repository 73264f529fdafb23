#pragma once

#include <deque>

#include "gemflash/ftl/parts/basic_ftl.hh"
#include "gemflash/ftl/parts/eraser.hh"

namespace gemflash
{

/**
 * Zone mapping. A zone takes free groups of its domain as it is written, and
 * gives them back when it is reset. Nothing is ever moved.
 */
class ZonedFtl final : public BasicFtl, private ZoneStore
{
  public:
    explicit ZonedFtl(const FtlContext &context);

    /** Any start but an empty one has every zone full. */
    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;

    bool read(Unit unit, uint64_t token, Issuer issuer) override;
    Unit readRun(Unit unit, Unit end, uint64_t token, Issuer issuer) override
    {
        return hostReads.readRun(*this, unit, end, token, issuer);
    }
    Slot slotOf(Unit unit) const override;
    ZoneStore *zoneStore() override { return this; }
    // The controller sends neither of these to a zone.
    size_t write(const UnitWrite *, size_t) override { return 0; }
    void trim(Unit) override {}
    void finished(Transaction &transaction) override;
    DriveHealth health() const override;

    bool made(const FlashOp &op) const { return ops.made(op); }

  private:
    struct Zone
    {
        void visit(Archive &archive)
        {
            archive(groups, turn, sent, stored, data, failed);
        }

        std::vector<uint32_t> groups;
        /** The slots by which its rows are turned round within a stripe. */
        uint32_t turn = 0;
        uint32_t sent = 0;
        uint32_t stored = 0;
        /** The units sent that are not padding. They come first. */
        uint32_t data = 0;
        bool failed = false;
        /** For each word line from `stored` on, whether it is in flash. */
        std::vector<uint8_t> arrived;
    };

    /** The part of a zone that a group last took, and that zone's turn. */
    struct LastUse
    {
        void visit(Archive &archive) { archive(first, turn); }

        Unit first;
        uint32_t turn = 0;
    };

    /** A group that a reset of `zone` has given up. */
    struct Erasure
    {
        uint32_t group;
        uint32_t zone;
        bool isLast;
    };

    struct Domain
    {
        Eraser eraser;
        /** Good groups beyond those that its working zones need. */
        int64_t spare;
        /** The first may be under way. */
        std::deque<Erasure> erasures = {};
        /** The zones that it began last, oldest first. */
        std::vector<uint32_t> begun = {};
    };

    void reportTo(Client &one) override { observer = &one; }
    uint32_t sent(uint32_t zone) const override { return zones[zone].sent; }
    uint32_t stored(uint32_t zone) const override
    {
        return zones[zone].stored;
    }
    bool program(uint32_t id, uint32_t slots, uint32_t units, const Tag *tags,
                 Issuer issuer) override;
    void release(uint32_t id) override;

    // Zones go round the domains, and each is a write point of its own.
    uint32_t domainOf(uint32_t zone) const { return zone % geometry.domains; }
    uint32_t pointOf(uint32_t zone) const { return zone / geometry.domains; }
    Unit unitAt(uint32_t zone, uint32_t offset) const
    {
        return firstUnit + (uint64_t(zone) * zoneUnits + offset);
    }

    uint32_t turned(uint32_t offset, uint32_t slots) const
    {
        const Divisor &stripe = geometry.normal.stripe;
        const uint32_t inStripe = offset % stripe;
        return offset - inStripe + (inStripe + slots) % stripe;
    }

    void chooseTurn(uint32_t id);
    void takeGroup(uint32_t id, uint32_t group);
    void programEnded(const FlashOp &program);
    void erase(Domain &domain);
    void erased(Domain &domain);
    void fail(uint32_t id);
    StartingState ownStartingState() const;
    void offerStartingTags() const override;

    const Unit firstUnit;
    const Divisor zoneUnits;
    const uint32_t capacity;
    const uint32_t groupsPerZone;
    /** The normal groups at the start of each domain that are not its own. */
    const uint32_t foreignGroups;
    std::vector<Zone> zones;
    /** By group. A read may still need it after the zone's reset. */
    std::vector<LastUse> lastUses;
    GroupTable groups;
    Allocator allocator;
    const Mover::Tools tools;
    std::deque<Domain> domains;
    int64_t spareWhenNew = 0;
    Client *observer = nullptr;
};

} // namespace gemflash
