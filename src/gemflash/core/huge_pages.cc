#include "gemflash/core/huge_pages.hh"

#include <sys/mman.h>

#include <new>

#include "gemflash/core/types.hh"

namespace gemflash
{
namespace
{

constexpr size_t HugePage = size_t(2) << 20;

bool
isLarge(size_t bytes)
{
    return bytes >= HugePage / 2;
}

} // namespace

void *
allocateTable(size_t bytes)
{
    if (!isLarge(bytes)) {
        return ::operator new(bytes);
    }
    const size_t whole = divideUp(bytes, HugePage) * HugePage;
    void *table = ::operator new(whole, std::align_val_t(HugePage));
#ifdef MADV_HUGEPAGE
    madvise(table, whole, MADV_HUGEPAGE);
#endif
    return table;
}

void
freeTable(void *table, size_t bytes)
{
    if (isLarge(bytes)) {
        ::operator delete(table, std::align_val_t(HugePage));
    } else {
        ::operator delete(table);
    }
}

} // namespace gemflash
