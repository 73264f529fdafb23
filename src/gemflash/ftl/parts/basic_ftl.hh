#pragma once

#include <algorithm>

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/parts/allocator.hh"
#include "gemflash/ftl/parts/host_reads.hh"
#include "gemflash/ftl/parts/unit_set.hh"
#include "gemflash/media/starting_state.hh"

namespace gemflash
{

/**
 * What every FTL starts from: its context, the means to make operations, and
 * the behaviour of one that has no background work.
 */
class BasicFtl : public Ftl
{
  public:
    explicit BasicFtl(const FtlContext &context)
        : settings(context.settings), geometry(context.geometry),
          plan(context.plan), client(context.client),
          ops(geometry, context.backend, context.options.verify),
          hostReads(ops, stats), written(plan.hostUnits)
    {}

    void start(EventQueue &) override { offerStartingTags(); }

    void visitCheckpoint(Archive &archive) override
    {
        visit(archive);
        archive(written);
        if (archive.loading()) {
            offerStartingTags();
        }
    }

    void dispatch() final
    {
        hostReads.sendGathered();
        ops.dispatch();
    }

    bool readOnly() const final { return worn; }
    DriveHealth health() const override { return {worn ? 0.0 : 1.0, worn}; }
    uint64_t freeGroups() const final
    {
        return freePool ? freePool->freeGroups() : 0;
    }

    void park() override {}
    bool busy() const override { return ops.inFlight() > 0; }
    void hold(bool) override {}
    bool quiet() const override { return !busy(); }
    std::string describe() const override
    {
        return format("the FTL has %zu flash operations out", ops.inFlight());
    }

  protected:
    /**
     * Calls StartingState::offerTags(), for verify mode. It follows the start,
     * and the loading of a checkpoint.
     */
    virtual void offerStartingTags() const = 0;

    /** The operation that has come back to finished(). */
    FlashOp &returned(Transaction &transaction)
    {
        auto &op = static_cast<FlashOp &>(transaction);
        if (op.violation != Violation::None) {
            refuseViolation(op);
        }
        op.failed |= op.lost;
        if (!settings.failed_dies.empty() && onDeadDie(op)) {
            ++stats.deadDieOperations;
            // With parity, what the die should have held is in its stripe.
            op.failed |=
                op.kind == Transaction::Kind::Read || geometry.parityDies == 0;
        }
        return op;
    }

    bool onDeadDie(const FlashOp &op) const
    {
        return settings.hasFailed(geometry.dieOf(op), op.finished);
    }

    /** Adds the statistics of an FTL that maps units and allocates groups. */
    void deriveSpaceStats(std::function<double()> validUnits,
                          const Allocator &allocator)
    {
        freePool = &allocator;
        stats.deriveSpace(
            std::move(validUnits),
            [&allocator] { return double(allocator.freeGroups()); },
            [this] { return double(worn); });
    }

    /** Counts the units that write() has taken. */
    void countHostWrites(const UnitWrite *units, size_t taken)
    {
        stats.hostUnits += taken;
        for (size_t i = 0; i < taken; ++i) {
            stats.updatedUnits += written.mark(units[i].unit);
        }
    }

    StartingState startingState(const GroupTable &groups) const
    {
        return {ops, [&groups](uint32_t id) { return groups.slotsUsed(id); }};
    }

    const FtlSettings &settings;
    const Geometry &geometry;
    const FtlPlan &plan;
    FtlClient &client;
    OpBuilder ops;
    HostReads hostReads;
    /** The units that the host has written in this run. */
    UnitSet written;
    /** Too few good blocks are left, so the drive is read-only for good. */
    bool worn = false;

  private:
    [[noreturn]] void refuseViolation(const FlashOp &op) const
    {
        // In an FTL that ships, this is our own bug.
        GEMFLASH_CHECK(!plan.title.empty());
        throw RunError(format("%s chose a %s of page %u in group %u, which "
                              "the die refused: %s",
                              plan.title.c_str(), nameOf(op.kind), op.at.page,
                              op.group, nameOf(op.violation)));
    }

    const Allocator *freePool = nullptr;
};

} // namespace gemflash
