#include "gemflash/core/packed_array.hh"

#include <sys/mman.h>

#include "gemflash/core/errors.hh"

namespace gemflash
{

PackedArray::PackedArray(uint64_t size, uint64_t largest)
    : wide(largest > NoIndex)
{
    const size_t bytes = bytesFor(size, largest);
    void *address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address == MAP_FAILED) {
        throw InputError(format("geometry.blocks: the drive's tables need %zu "
                                "MiB of address space, which this process "
                                "cannot have; use fewer blocks",
                                bytes >> 20));
    }
    memory = {address, Unmap{bytes}};
}

void
PackedArray::useHugePages()
{
#ifdef MADV_HUGEPAGE
    madvise(memory.get(), memory.get_deleter().bytes, MADV_HUGEPAGE);
#endif
}

void
PackedArray::Unmap::operator()(void *address) const
{
    munmap(address, bytes);
}

} // namespace gemflash
