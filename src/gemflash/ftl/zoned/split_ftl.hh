#pragma once

#include "gemflash/ftl/lookahead.hh"
#include "gemflash/ftl/zoned/zoned_ftl.hh"

namespace gemflash
{

/** A conventional FTL and a zoned one, each with its own addresses and blocks.
 */
class SplitFtl final : public Ftl
{
  public:
    explicit SplitFtl(const FtlContext &context)
        : zoned(context), boundary{context.plan.zones.first.value /
                                   context.geometry.unitSectors}
    {
        const FtlPart &part = *context.plan.conventional;
        paged = part.type->make({part.settings, part.geometry, part.plan,
                                 context.backend, context.client, unheeded,
                                 context.options});
        zoned.stats.absorb(paged->stats);
    }

    Ftl &worker() override { return zoned; }
    ZoneStore *zoneStore() override { return zoned.zoneStore(); }

    // Each of these goes to the one whose address or operation it is.
    bool read(Unit unit, uint64_t token, Issuer issuer) override
    {
        return unit < boundary ? paged->read(unit, token, issuer)
                               : zoned.read(unit, token, issuer);
    }
    Unit readRun(Unit first, Unit end, uint64_t token, Issuer issuer) override
    {
        return first < boundary
                   ? paged->readRun(first, std::min(end, boundary), token,
                                    issuer)
                   : zoned.readRun(first, end, token, issuer);
    }
    /** The conventional part numbers its slots in a geometry of its own. */
    Slot slotOf(Unit unit) const override
    {
        return unit < boundary ? Unmapped : zoned.slotOf(unit);
    }
    void finished(Transaction &ended) override
    {
        (zoned.made(static_cast<FlashOp &>(ended)) ? zoned : *paged)
            .finished(ended);
        dispatch();
    }

    // These concern only the conventional part.
    uint32_t streamOf(Unit unit, Issuer issuer) override
    {
        return paged->streamOf(unit, issuer);
    }
    size_t write(const UnitWrite *units, size_t count) override
    {
        return paged->write(units, count);
    }
    bool pacesWrites() const override { return paged->pacesWrites(); }
    Time admit(uint32_t set, uint64_t units, double backlog) override
    {
        return paged->admit(set, units, backlog);
    }
    void trim(Unit unit) override { paged->trim(unit); }
    void trimRange(Unit first, Unit end) override
    {
        paged->trimRange(first, end);
    }
    bool readOnly() const override { return paged->readOnly(); }
    void park() override { paged->park(); }
    void hold(bool held) override { paged->hold(held); }

    // And these both.
    void precondition(const StartOptions &options) override
    {
        StartOptions own = options;
        if (own.precondition == "workload") {
            own.precondition = "fill";
        }
        paged->precondition(own);
        zoned.precondition(own);
    }
    void visit(Archive &archive) override { archive(*paged, zoned); }
    void start(EventQueue &events) override
    {
        paged->start(events);
        zoned.start(events);
    }
    void visitCheckpoint(Archive &archive) override
    {
        paged->visitCheckpoint(archive);
        zoned.visitCheckpoint(archive);
    }
    void dispatch() override
    {
        paged->dispatch();
        zoned.dispatch();
    }
    DriveHealth health() const override
    {
        return {std::min(paged->health().spare, zoned.health().spare), false};
    }
    uint64_t freeGroups() const override
    {
        return paged->freeGroups() + zoned.freeGroups();
    }
    bool busy() const override { return paged->busy() || zoned.busy(); }
    bool quiet() const override { return paged->quiet() && zoned.quiet(); }
    std::string describe() const override
    {
        return paged->describe() + "; for the zones, " + zoned.describe();
    }

  private:
    ZonedFtl zoned;
    /** The host's hints cover addresses that the conventional part lacks. */
    Lookahead unheeded;
    std::unique_ptr<Ftl> paged;
    const Unit boundary;
};

} // namespace gemflash
