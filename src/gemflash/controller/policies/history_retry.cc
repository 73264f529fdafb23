#include "gemflash/controller/retry_policy.hh"
#include "gemflash/core/index_map.hh"

namespace gemflash
{
namespace
{

/**
 * A block's pages drift alike, so a read starts at the level that last worked
 * in its block (Shim et al., MICRO 2019). An erase makes it start afresh.
 */
class HistoryRetry : public RetryPolicy
{
  public:
    uint32_t firstLevel(const ReadAttempt &read) override
    {
        const Memory *known = byBlock.find(keyOf(read));
        if (!known || known->erases != read.block.erases) {
            return 0;
        }
        ++rememberedReads;
        return std::min(known->level, read.levels);
    }

    uint32_t nextLevel(const ReadAttempt &read) override
    {
        return read.level < read.levels ? read.level + 1 : GiveUp;
    }

    void decoded(const ReadAttempt &read) override
    {
        if (read.failures > 0) {
            byBlock.set(keyOf(read), {read.block.erases, read.level});
        }
    }

    void visit(Archive &archive) override { archive(byBlock); }

  private:
    struct Memory
    {
        uint32_t erases = 0;
        uint32_t level = 0;

        void visit(Archive &archive) { archive(erases, level); }
    };

    static uint64_t keyOf(const ReadAttempt &read)
    {
        return uint64_t(read.die) << 40 | uint64_t(read.at.plane) << 32 |
               read.at.block;
    }

    Counter rememberedReads{&stats, "remembered_reads",
                            "Reads that began at their block's last level"};

    /** Only the blocks that have needed a retry. */
    IndexMap<Memory> byBlock;
};

const bool Added = Registry<RetryPolicy>::add<HistoryRetry>("history");

} // namespace
} // namespace gemflash
