#include "gemflash/nand/page_registers.hh"

#include <algorithm>

namespace gemflash
{

PageRegisters::PageRegisters(const DieSettings &die, const CellArray &array)
    : cells(array), pageSize(die.page_size), planes(die.planes)
{}

void
PageRegisters::fill(PageAddress at, bool toCache, bool partial)
{
    Plane &plane = planes[at.plane];
    Register &into = toCache ? plane.cache : plane.data;
    cells.read(at, into.bytes);
    into.full = true;
    into.forCopyback = false;
    into.from = partial ? column : 0;
    into.to =
        partial ? std::min(pageSize, column + PartialReadBytes) : pageSize;
}

void
PageRegisters::swapDataAndCache(uint32_t plane)
{
    std::swap(planes[plane].cache, planes[plane].data);
}

bool
PageRegisters::mayCopyOut(uint32_t bytes) const
{
    const Register &cache = planes[selected].cache;
    return column >= cache.from && uint64_t(column) + bytes <= cache.to;
}

void
PageRegisters::copyOut(uint32_t bytes, uint8_t *into)
{
    if (into) {
        const uint8_t *page = planes[selected].cache.bytes.data();
        std::copy(page + cells.kept(column), page + cells.kept(column + bytes),
                  into);
    }
    column += bytes;
}

void
PageRegisters::keepForCopyback(uint32_t plane)
{
    planes[plane].cache.forCopyback = true;
}

bool
PageRegisters::holdsCopyback(uint32_t plane) const
{
    return planes[plane].cache.forCopyback;
}

bool
PageRegisters::anyHoldsCopyback() const
{
    return std::any_of(planes.begin(), planes.end(), [](const Plane &plane) {
        return plane.cache.forCopyback;
    });
}

void
PageRegisters::openForProgram(uint32_t plane, uint32_t atColumn, bool copyback)
{
    Register &cache = planes[plane].cache;
    if (!copyback) {
        cache.bytes.assign(cells.kept(pageSize), 0xFF);
    }
    cache.full = cache.forCopyback = false;
    select(plane, atColumn);
}

bool
PageRegisters::mayCopyIn(uint32_t bytes) const
{
    return uint64_t(column) + bytes <= pageSize;
}

void
PageRegisters::copyIn(uint32_t bytes, const uint8_t *from)
{
    if (from) {
        std::copy_n(from, cells.kept(column + bytes) - cells.kept(column),
                    planes[selected].cache.bytes.data() + cells.kept(column));
    }
    column += bytes;
}

void
PageRegisters::latch(size_t index)
{
    latches.resize(std::max(latches.size(), index + 1));
    latches[index].swap(planes[selected].cache.bytes);
}

void
PageRegisters::clear()
{
    planes.assign(planes.size(), {});
}

} // namespace gemflash
