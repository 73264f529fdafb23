#include "gemflash/ftl/parts/block_mapped_ftl.hh"

namespace gemflash
{
namespace
{

/**
 * Block mapping, as in memory cards. A write starts a new copy of its logical
 * block, with the old units before it. Writes that follow in order go on with
 * that copy. Any other must wait until it is complete, and the old one erased.
 */
class BlockFtl final : public BlockMappedFtl
{
  public:
    explicit BlockFtl(const FtlContext &context)
        : BlockMappedFtl(context, 1), rewrites(geometry.domains)
    {}

    void visit(Archive &archive) override
    {
        BlockMappedFtl::visit(archive);
        archive(rewrites);
    }

    /** A unit always has the same offset, in the newest copy that has it. */
    Slot slotOf(Unit unit) const override
    {
        const Rewrite &rewrite = rewrites[domainOf(blockOf(unit))];
        uint32_t group = dataGroups[blockOf(unit)];
        for (const Copy &copy : rewrite.copies) {
            if (rewrite.block == blockOf(unit) && offsetOf(unit) < copy.upTo) {
                group = copy.group;
            }
        }
        return data.has(unit) ? geometry.slotAt(group, offsetOf(unit))
                              : Unmapped;
    }

  private:
    /** A group that holds a block's units below the offset `upTo`. */
    struct Copy
    {
        uint32_t group;
        uint32_t upTo;

        void visit(Archive &archive) { archive(group, upTo); }
    };

    struct Rewrite
    {
        uint32_t block = NoIndex;
        /** The newest last. There are several only if programs failed. */
        std::vector<Copy> copies;

        void visit(Archive &archive) { archive(block, copies); }
    };

    bool step(uint32_t id) override
    {
        auto &[mover, eraser, waiting, inRow, toErase] = domains[id];
        worn = !allocator.hasRoom(id, 0);
        if (worn || waiting.empty()) {
            return false;
        }
        uint32_t &block = rewrites[id].block;
        if (block == NoIndex) {
            block = blockOf(waiting.front().unit);
        }
        const Extent room = allocator.peek(id, 0);
        mover.moves.clear();
        inRow = 0;
        // Stop early once nothing waits, to leave the next write its place.
        for (uint32_t at = room.offset;
             at < room.offset + room.slots &&
             (inRow < waiting.size() || at % geometry.normal.wordLine != 0);
             ++at) {
            const Unit unit = unitAt(block, at);
            if (inRow < waiting.size() && waiting[inRow].unit == unit &&
                client.isCurrent(waiting[inRow++].token)) {
                mover.addFromHost(waiting[inRow - 1]);
            } else {
                addCopy(mover, unit);
            }
        }
        mover.start();
        return true;
    }

    void endRow(uint32_t id, const FlashOp &program) override
    {
        auto &[block, copies] = rewrites[id];
        if (copies.empty() || copies.back().group != program.group) {
            copies.push_back({program.group, 0});
            owners[program.group] = block;
        }
        if (groups.hasFailed(program.group)) {
            // The rewrite starts again in another group, with the same writes.
            return;
        }
        copies.back().upTo = groups.slotsUsed(program.group);
        completeWrites(domains[id], program);
        if (copies.back().upTo == geometry.normal.slots) {
            // The block takes the new group, and all the others are erased.
            std::swap(dataGroups[block], copies.back().group);
            for (const Copy &copy : copies) {
                if (copy.group != NoIndex) {
                    domains[id].toErase.push_back(copy.group);
                }
            }
            rewrites[id] = {};
        }
    }

    /** By domain, the block that it is half way through. */
    std::vector<Rewrite> rewrites;
};

class BlockType : public FtlType
{
  public:
    FtlPlan plan(const FtlSetup &setup) const override
    {
        return BlockMappedFtl::planFor(setup, 0);
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return std::make_unique<BlockFtl>(context);
    }
};

const bool Added = Registry<FtlType>::add<BlockType>("block");

} // namespace
} // namespace gemflash
