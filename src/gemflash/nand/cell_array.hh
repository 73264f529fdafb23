#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

#include "gemflash/core/formula_table.hh"
#include "gemflash/nand/protocol.hh"
#include "gemflash/nand/settings.hh"
#include "gemflash/nand/spare_area.hh"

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
    /** Page reads since the last erase. Each disturbs the other pages. */
    uint32_t reads = 0;
    /**
     * When its first page was programmed, as the run's second counted from 1.
     * It is 0 if that was before the run.
     */
    uint32_t programmedAt = 0;
    /** Pages below this one are programmed. */
    uint16_t nextPage = 0;
    /** How many times the last of those pages was programmed. */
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

    /**
     * Sets up the blocks, and places the factory bad ones. `die` is the die's
     * index in the drive, so that each die gets different random numbers.
     */
    void start(uint64_t seed, uint32_t die, Contents kept);
    /**
     * Marks `count` blocks of each plane, from `firstBlock`, as fully
     * programmed. The die must have no bad blocks.
     */
    void startProgrammed(uint32_t firstBlock, uint32_t count);
    /** Keeps every block's state in memory, which is faster. */
    void makeDense();
    /** The same for many dies of one geometry, which share one table. */
    static void makeDense(const std::vector<CellArray *> &dies);
    void setStartingContents(StartingContents source);
    const StartingContents &startingSource() const { return startingContents; }

    /** How many bytes the die stores for `bytes` of a page's data. */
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

    /**
     * Counts a read of the block. The block's state is rarely cached, so this
     * only prefetches it, and settle() adds the read at the next access.
     */
    void countRead(PageAddress at)
    {
        BlockState *state = &blocks[indexOf(at)];
        fetchSoon(state);
        settle();
        uncounted = &state->reads;
    }

    /** For a program that is about to start. It changes no result. */
    void prefetch(PageAddress at) const { fetchSoon(&blocks[indexOf(at)]); }

    /**
     * Reports how many blocks have each erase count, but for factory bad
     * blocks. One count may be reported in several calls.
     */
    void countWear(const std::function<void(uint32_t, uint64_t)> &visit) const;

    void read(PageAddress at, PageBytes &into) const;
    Violation checkProgram(PageAddress at, bool slc) const;
    void program(PageAddress at, bool slc, Time now);
    /**
     * Programs `pages` pages from `at`, which must be its block's next page.
     */
    void programInOrder(const PageAddress &at, uint32_t pages, bool slc,
                        Time now);
    /** Stores a page's data. Call it after program() if keepsContents(). */
    void store(PageAddress at, const PageBytes &data);
    Violation checkErase(PageAddress at) const;
    void erase(PageAddress at);
    /** Whether the operation fails. The seed, address and wear decide it. */
    bool programFails(const PageAddress &at) const;
    bool eraseFails(PageAddress at) const;
    /** Of the block's next erase. The same three decide it. */
    Time eraseTime(PageAddress at) const;

    /**
     * The pages' spare bytes. They take no time on the bus, so whoever sends
     * the operations moves, erases and saves them.
     */
    void writeSpare(PageAddress at, uint32_t offset, uint32_t bytes,
                    const uint8_t *from)
    {
        spare.write({indexOf(at), at.page, offset, bytes}, from);
    }
    void readSpare(PageAddress at, uint32_t offset, uint32_t bytes,
                   uint8_t *into) const
    {
        spare.read({indexOf(at), at.page, offset, bytes}, into);
    }
    void eraseSpare(PageAddress at) { spare.erase(indexOf(at)); }
    void visitSpare(Archive &archive) { archive(spare); }

    /** For a drive image: the blocks' states, without the pages' data. */
    void visit(Archive &archive);
    /** For a checkpoint: also the data, and when each block was programmed. */
    void visitCheckpoint(Archive &archive);

  private:
    size_t indexOf(PageAddress at) const
    {
        return size_t(at.block) * planes + at.plane;
    }

    void settle() const { ++*std::exchange(uncounted, &nowhere); }

    /**
     * The read count to which countRead() still owes 1. If there is none it
     * points at `nowhere`, so that settle() needs no branch.
     */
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
    /** The pages' data, by block index and then by page. */
    std::unordered_map<size_t, std::vector<PageBytes>> stored;
    StartingContents startingContents;
    SpareArea spare;
};

} // namespace gemflash
