#include "gemflash/ftl/parts/block_mapped_ftl.hh"

namespace gemflash
{
namespace
{

/**
 * Block mapping with log blocks (Kim et al., 2002). A logical block's writes
 * are appended to a log of its own, which is mapped by unit. The log is merged
 * with the block once it is full, or when another block needs it:
 *
 *   - if it has the whole block in order, it takes the block's place (switch);
 *   - if it has the start in order, the rest is copied to it (partial);
 *   - else the newest copies from both go to a third group (full).
 */
class HybridFtl final : public BlockMappedFtl
{
  public:
    HybridFtl(const FtlContext &context, uint32_t logsEach)
        : BlockMappedFtl(context, 1 + logsEach),
          spaces(geometry.domains, {std::vector<LogBlock>(logsEach)}),
          logged(geometry.groups())
    {}

    void visit(Archive &archive) override
    {
        const size_t logsEach = spaces[0].logs.size();
        archive(spaces, logged, rowsLogged);
        if (spaces[0].logs.size() != logsEach) {
            refuseSetting("ftl.hybrid.log_blocks",
                          format("the saved state has %zu; use that",
                                 spaces[0].logs.size()));
        }
        BlockMappedFtl::visit(archive);
    }

    Slot slotOf(Unit unit) const override
    {
        const uint32_t block = blockOf(unit);
        const Space &space = spaces[domainOf(block)];
        if (!data.has(unit)) {
            return Unmapped;
        }
        if (const uint32_t index = space.logOf(block); index != NoIndex) {
            const LogBlock &one = space.logs[index];
            if (const uint32_t at = one.newest[offsetOf(unit)];
                at != NoIndex) {
                return geometry.slotAt(one.group, at);
            }
        }
        return geometry.slotAt(dataGroups[block], offsetOf(unit));
    }

  private:
    /** Full merges write here, and log number N at the write point N + 1. */
    static constexpr uint32_t MergePoint = 0;

    struct LogBlock
    {
        /** The logical block; NoIndex while the log is not in use. */
        uint32_t block = NoIndex;
        uint32_t group = NoIndex;
        /** Every slot so far has the unit of its own offset. */
        bool inOrder = true;
        uint64_t lastUse = 0;
        /** By offset in the block, its newest place in the log, or NoIndex. */
        std::vector<uint32_t> newest = {};

        void visit(Archive &archive)
        {
            archive(block, group, inOrder, lastUse, newest);
        }
    };

    /** One domain's logs. */
    struct Space
    {
        uint32_t logOf(uint32_t block) const
        {
            for (uint32_t index = 0; index < logs.size(); ++index) {
                if (logs[index].block == block) {
                    return index;
                }
            }
            return NoIndex;
        }

        /** NoIndex if none is in use. */
        uint32_t leastRecent() const
        {
            uint32_t best = NoIndex;
            for (uint32_t index = 0; index < logs.size(); ++index) {
                if (logs[index].block != NoIndex &&
                    (best == NoIndex ||
                     logs[index].lastUse < logs[best].lastUse)) {
                    best = index;
                }
            }
            return best;
        }

        void visit(Archive &archive) { archive(logs, merging); }

        std::vector<LogBlock> logs;
        /** The log that is being merged, or NoIndex. */
        uint32_t merging = NoIndex;
    };

    bool step(uint32_t id) override
    {
        Space &space = spaces[id];
        if (space.merging != NoIndex) {
            return merge(id);
        }
        // A write needs a group for its log, and one for that log's merge.
        const uint32_t oldest = space.leastRecent();
        const size_t free = allocator.freeGroups(id);
        worn = free < (oldest == NoIndex ? 2 : 1);
        if (worn || domains[id].waiting.empty()) {
            return false;
        }
        const uint32_t block = blockOf(domains[id].waiting.front().unit);
        uint32_t index = space.logOf(block);
        if (index == NoIndex) {
            index = space.logOf(NoIndex);
            if (index == NoIndex ||
                (free <= plan.reserve && oldest != NoIndex)) {
                space.merging = oldest;
                return true;
            }
            space.logs[index].block = block;
            space.logs[index].newest.assign(geometry.normal.slots, NoIndex);
        }
        append(id, index);
        return true;
    }

    /** Writes a row of the host's units, from the front of those that wait. */
    void append(uint32_t id, uint32_t index)
    {
        auto &[mover, eraser, waiting, inRow, toErase] = domains[id];
        const size_t most = std::min<size_t>(
            waiting.size(), allocator.peek(id, index + 1).slots);
        mover.writePoint = index + 1;
        mover.moves.clear();
        for (inRow = 0; inRow < most && blockOf(waiting[inRow].unit) ==
                                            spaces[id].logs[index].block;
             ++inRow) {
            mover.addFromHost(waiting[inRow]);
        }
        mover.start();
    }

    /** Copies the merge's next row. A switch has none. */
    bool merge(uint32_t id)
    {
        const uint32_t point = spaces[id].merging + 1;
        const LogBlock &from = spaces[id].logs[point - 1];
        if (from.inOrder && allocator.openGroup(id, point) == NoIndex) {
            ++switchMerges;
            endMerge(id, from.group);
            return true;
        }
        Mover &mover = domains[id].mover;
        mover.writePoint = from.inOrder ? point : MergePoint;
        const Extent room = allocator.peek(id, mover.writePoint);
        worn = room.slots == 0;
        if (worn) {
            return false;
        }
        mover.moves.clear();
        for (uint32_t i = 0; i < room.slots; ++i) {
            addCopy(mover, unitAt(from.block, room.offset + i));
        }
        mover.start();
        return true;
    }

    void endRow(uint32_t id, const FlashOp &program) override
    {
        Space &space = spaces[id];
        const uint32_t group = program.group;
        const bool failed = groups.hasFailed(group);
        if (space.merging == NoIndex) {
            endAppend(id, program);
        } else if (failed && group == space.logs[space.merging].group) {
            // The partial merge starts again, as a full one.
            space.logs[space.merging].inOrder = false;
        } else if (failed) {
            domains[id].toErase.push_back(group);
        } else if (groups.slotsUsed(group) == geometry.normal.slots) {
            ++(space.logs[space.merging].inOrder ? partialMerges : fullMerges);
            endMerge(id, group);
        }
    }

    void endAppend(uint32_t id, const FlashOp &program)
    {
        Domain &domain = domains[id];
        const uint32_t point = domain.mover.writePoint;
        LogBlock &to = spaces[id].logs[point - 1];
        std::vector<uint32_t> &offsets = logged[program.group];
        if (std::exchange(to.group, program.group) == NoIndex) {
            owners[to.group] = to.block;
            offsets.clear();
        }
        to.lastUse = ++rowsLogged;
        // After a failure the same writes wait, for the block's next log.
        if (!groups.hasFailed(to.group)) {
            for (size_t i = 0; i < domain.inRow; ++i) {
                const uint32_t offset = offsetOf(domain.waiting[i].unit);
                // A write that was replaced may come after its replacement.
                const bool current = client.isCurrent(domain.waiting[i].token);
                to.inOrder &= current && offset == offsets.size();
                if (current) {
                    to.newest[offset] = offsets.size();
                }
                offsets.push_back(offset);
            }
            completeWrites(domain, program);
        }
        to.inOrder &= offsets.size() == groups.slotsUsed(to.group);
        offsets.resize(groups.slotsUsed(to.group));
        if (allocator.openGroup(id, point) == NoIndex) {
            spaces[id].merging = point - 1;
        }
    }

    /** The block takes `group`, and any other that it had is erased. */
    void endMerge(uint32_t id, uint32_t group)
    {
        const uint32_t index = std::exchange(spaces[id].merging, NoIndex);
        const LogBlock old = std::exchange(spaces[id].logs[index], {});
        allocator.closeEarly(id, index + 1);
        for (const uint32_t stale : {old.group, dataGroups[old.block]}) {
            if (stale != group && stale != NoIndex) {
                domains[id].toErase.push_back(stale);
            }
        }
        dataGroups[old.block] = group;
        owners[group] = old.block;
        logged[group] = std::vector<uint32_t>();
    }

    uint32_t offsetAt(uint32_t group, uint32_t at) const override
    {
        return at < logged[group].size() ? logged[group][at] : at;
    }

    Counter switchMerges{&stats, "switch_merges", "Logs that became a block"};
    Counter partialMerges{&stats, "partial_merges",
                          "Logs that became one once the rest was copied"};
    Counter fullMerges{&stats, "full_merges",
                       "Logs merged with their block into a third group"};

    /** By domain. */
    std::vector<Space> spaces;
    /** By group: if it was last a log, the offset that each slot holds. */
    std::vector<std::vector<uint32_t>> logged;
    uint64_t rowsLogged = 0;
};

class HybridType : public FtlType, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    FtlPlan plan(const FtlSetup &setup) const override
    {
        FtlPlan plan = BlockMappedFtl::planFor(setup, std::max(logBlocks, 1U));
        const Geometry &geometry = setup.geometry;
        plan.map.bytes += uint64_t(logsEach(geometry, plan)) *
                          geometry.domains * geometry.normal.slots *
                          plan.map.entryBytes;
        return plan;
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return std::make_unique<HybridFtl>(
            context, logsEach(context.geometry, context.plan));
    }

  private:
    uint32_t logsEach(const Geometry &geometry, const FtlPlan &plan) const
    {
        const uint32_t blocks = divideUp(
            divideUp(plan.units, geometry.normal.slots), geometry.domains);
        return logBlocks > 0 ? logBlocks
                             : geometry.normalGroups() / geometry.domains -
                                   blocks - plan.reserve;
    }

    GEMFLASH_SETTING(count, logBlocks, "ftl.hybrid.log_blocks", "0",
                     "0..65000",
                     "Log blocks of each die; 0 for all that the spare allows")
};

const bool Added = Registry<FtlType>::add<HybridType>("hybrid");

} // namespace
} // namespace gemflash
