#pragma once

#include <deque>

#include "gemflash/ftl/parts/basic_ftl.hh"
#include "gemflash/ftl/parts/eraser.hh"
#include "gemflash/ftl/parts/units_with_data.hh"

namespace gemflash
{

/**
 * The base of an FTL that cuts the host's space into logical blocks of one
 * group's size, which go round the domains. Each domain does one thing at a
 * time: a row of moves, or an erase. A subclass says where each unit is, in
 * slotOf(), and what a domain does next.
 */
class BlockMappedFtl : public BasicFtl
{
  public:
    /** The plan of one whose domains each need `spare` further groups. */
    static FtlPlan planFor(const FtlSetup &setup, uint32_t spare);

    /** Its allocator has so many write points, none with a reserve. */
    BlockMappedFtl(const FtlContext &context, uint32_t writePoints);

    /** A steady start is a fill too, as no collection builds up. */
    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;
    bool read(Unit unit, uint64_t token, Issuer issuer) override;
    size_t write(const UnitWrite *units, size_t count) override;
    void trim(Unit unit) override;
    void finished(Transaction &transaction) override;
    DriveHealth health() const override;

  protected:
    struct Domain
    {
        Mover mover;
        Eraser eraser;
        /** The host's writes, of which the first `inRow` are under way. */
        std::deque<UnitWrite> waiting = {};
        size_t inRow = 0;
        /** Closed groups that hold nothing. */
        std::vector<uint32_t> toErase = {};
    };

    /**
     * The domain is free. Starts its mover, or adds to `toErase`; false if it
     * has nothing to do. Sets `worn` as soon as no write could be served.
     */
    virtual bool step(uint32_t domain) = 0;
    /** The mover's row has ended, with that program. */
    virtual void endRow(uint32_t domain, const FlashOp &program) = 0;
    /** The unit's offset in its logical block, given its place in a group. */
    virtual uint32_t offsetAt(uint32_t /*group*/, uint32_t at) const
    {
        return at;
    }

    uint32_t blockOf(Unit unit) const
    {
        return unit.value / geometry.normal.slots;
    }
    uint32_t offsetOf(Unit unit) const
    {
        return unit.value % geometry.normal.slots;
    }
    uint32_t domainOf(uint32_t block) const
    {
        return block % geometry.domains;
    }
    Unit unitAt(uint32_t block, uint32_t offset) const
    {
        return {uint64_t(block) * geometry.normal.slots + offset};
    }

    /** Adds a copy of the unit to the mover's row, or padding if it is empty.
     */
    void addCopy(Mover &mover, Unit unit);
    /** Tells the client that the domain's writes `inRow` are in flash. */
    void completeWrites(Domain &domain, const FlashOp &program);

    /** By logical block, its group; NoIndex until it first has one. */
    std::vector<uint32_t> dataGroups;
    /** By group, the logical block that was last written to it. */
    std::vector<uint32_t> owners;
    UnitsWithData data;
    GroupTable groups;
    Allocator allocator;
    const Mover::Tools tools;
    std::deque<Domain> domains;

  private:
    void advance(uint32_t id);
    void failWaitingWrites();
    void offerStartingTags() const override;
};

} // namespace gemflash
