#pragma once

#include "gemflash/nand/cell_array.hh"

namespace gemflash
{

/**
 * The pages that a die holds between its cells and the bus. Each plane has a
 * data register next to the cells and a cache register next to the bus, which
 * reaches one column of one plane at a time. Data pointers may be null.
 */
class PageRegisters
{
  public:
    PageRegisters(const DieSettings &die, const CellArray &array);

    uint32_t selectedPlane() const { return selected; }
    void select(uint32_t plane, uint32_t atColumn)
    {
        selected = plane;
        column = atColumn;
    }

    /**
     * Copies a page from the cells to its plane's cache or data register. A
     * `partial` read fills only PartialReadBytes, from the selected column.
     */
    void fill(PageAddress at, bool toCache, bool partial);
    void swapDataAndCache(uint32_t plane);
    /** Whether the plane's cache register holds a page that was read. */
    bool holdsRead(uint32_t plane) const { return planes[plane].cache.full; }
    /** Whether that read filled the next `bytes` from the selected column. */
    bool mayCopyOut(uint32_t bytes) const;
    void copyOut(uint32_t bytes, uint8_t *into);

    /** Lets the page in the plane's cache register be programmed back. */
    void keepForCopyback(uint32_t plane);
    bool holdsCopyback(uint32_t plane) const;
    bool anyHoldsCopyback() const;

    /** Selects a plane for data in, and clears it unless for a copyback. */
    void openForProgram(uint32_t plane, uint32_t atColumn, bool copyback);
    /** Whether `bytes` more fit in the page. */
    bool mayCopyIn(uint32_t bytes) const;
    void copyIn(uint32_t bytes, const uint8_t *from);
    /** Sets the selected register aside, as a program's `index`th page. */
    void latch(size_t index);
    std::vector<PageBytes> &latched() { return latches; }

    void clear();

  private:
    struct Register
    {
        bool full = false;
        bool forCopyback = false;
        /** The columns that a read has filled. */
        uint32_t from = 0;
        uint32_t to = 0;
        PageBytes bytes;
    };

    struct Plane
    {
        Register data;
        Register cache;
    };

    const CellArray &cells;
    uint32_t pageSize;
    uint32_t selected = 0;
    uint32_t column = 0;
    std::vector<Plane> planes;
    std::vector<PageBytes> latches;
};

} // namespace gemflash
