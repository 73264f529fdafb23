#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "gemflash/core/formula_table.hh"
#include "gemflash/nand/protocol.hh"
#include "gemflash/nand/settings.hh"

namespace gemflash
{

using PageBytes = std::vector<uint8_t>;

/** What a die keeps of the data in its pages. */
enum class Contents : uint8_t
{
    /** Timing only. */
    Nothing,
    Bytes,
    /** Eight bytes for each sector, for the verify mode. */
    Tags
};

struct BlockState
{
    uint32_t erases = 0;
    /** Pages sensed since the last erase, which disturb the rest. */
    uint32_t reads = 0;
    /** The run's second, from 1, of its first program; 0 if before the run. */
    uint32_t programmedAt = 0;
    /** Pages below this one are programmed. */
    uint16_t nextPage = 0;
    /** How often the last of them was programmed. */
    uint8_t programs = 0;
    bool slc = false;
    bool factoryBad = false;

    void visit(Archive &archive)
    {
        archive(erases, reads, programmedAt, nextPage, programs, slc,
                factoryBad);
        archive.version1Padding(3);
    }
};

/** A die's cells: what they hold, and the rules for changing them. */
class CellArray
{
  public:
    /** Gives the contents of a page that was programmed before the run. */
    using StartingContents = std::function<void(PageAddress, uint8_t *)>;

    explicit CellArray(const DieSettings &die);
    CellArray(const CellArray &) = delete;
    CellArray &operator=(const CellArray &) = delete;

    /** Places the bad blocks. `die` tells this die's noise from another's. */
    void start(uint64_t seed, uint32_t die, Contents kept);
    /** Only without bad blocks: `count` of each plane start full. */
    void startProgrammed(uint32_t firstBlock, uint32_t count);
    /** Keeps every block's state in memory, which is faster. */
    void makeDense();
    /** The same for many dies of one shape, in one table. */
    static void makeDense(const std::vector<CellArray *> &dies);
    void setStartingContents(StartingContents source);

    /** How much is kept for `bytes` of a page. */
    size_t kept(size_t bytes) const
    {
        return contents == Contents::Nothing ? 0
               : contents == Contents::Bytes ? bytes
                                             : bytes / (SectorBytes / 8);
    }

    bool keepsContents() const { return contents != Contents::Nothing; }

    bool holds(PageAddress at) const
    {
        return at.plane < settings.planes && at.block < settings.blocks &&
               at.page < settings.pages;
    }

    BlockState &block(PageAddress at)
    {
        settle();
        return blocks[indexOf(at)];
    }
    const BlockState &block(PageAddress at) const
    {
        settle();
        return blocks[indexOf(at)];
    }

    /** The block learns of it when one is next used, which hides a cache miss.
     */
    void countRead(PageAddress at)
    {
        BlockState *state = &blocks[indexOf(at)];
        fetchSoon(state);
        settle();
        uncounted = &state->reads;
    }

    /** Calls visit(erases, blocks) for all that left the factory good. */
    void countWear(const std::function<void(uint32_t, uint64_t)> &visit) const;

    void read(PageAddress at, PageBytes &into) const;
    Violation checkProgram(PageAddress at, bool slc) const;
    void program(PageAddress at, bool slc, Time now);
    /** So many pages from `at`, which must be its block's next. */
    void programInOrder(const PageAddress &at, uint32_t pages, bool slc,
                        Time now);
    /** Follows program(), if it keeps contents. */
    void store(PageAddress at, const PageBytes &data);
    Violation checkErase(PageAddress at) const;
    void erase(PageAddress at);
    /** Media failures, keyed by seed, address and wear. */
    bool programFails(const PageAddress &at) const;
    bool eraseFails(PageAddress at) const;

    /** The blocks' states, without their contents. */
    void visit(Archive &archive);
    /** With their contents, and their ages within the run. */
    void visitCheckpoint(Archive &archive);

  private:
    size_t indexOf(PageAddress at) const
    {
        return size_t(at.block) * planes + at.plane;
    }

    void settle() const { ++*std::exchange(uncounted, &nowhere); }

    /** A block's count of reads, or else `nowhere`, which spares a branch. */
    mutable uint32_t *uncounted = &nowhere;
    mutable uint32_t nowhere = 0;
    uint32_t planes;
    bool programsMayFail;
    FormulaTable<BlockState> blocks;
    const DieSettings &settings;
    uint32_t slcPages;
    uint64_t noiseSeed = 0;
    uint32_t dieIndex = 0;
    Contents contents = Contents::Nothing;
    /** By block, then page. */
    std::unordered_map<size_t, std::vector<PageBytes>> stored;
    StartingContents startingContents;
};

} // namespace gemflash
