#include "gemflash/front/nvme/store.hh"

#include <algorithm>
#include <cstring>

namespace gemflash::nvme
{

void
Store::read(uint64_t offset, uint64_t bytes, uint8_t *into) const
{
    while (bytes > 0) {
        const uint64_t skip = offset % sizeof(Page);
        const uint64_t part = std::min(bytes, sizeof(Page) - skip);
        const auto found = pages.find(offset - skip);
        const Page &page = found == pages.end() ? Zeros : found->second;
        into = std::copy_n(&page[skip], part, into);
        offset += part;
        bytes -= part;
    }
}

void
Store::write(uint64_t offset, uint64_t bytes, const uint8_t *from)
{
    while (bytes > 0) {
        const uint64_t skip = offset % sizeof(Page);
        const uint64_t part = std::min(bytes, sizeof(Page) - skip);
        if (std::memcmp(from, Zeros.data(), part) == 0) {
            zero(offset, part);
        } else {
            std::copy_n(from, part, &pages[offset - skip][skip]);
        }
        from += part;
        offset += part;
        bytes -= part;
    }
}

void
Store::zero(uint64_t offset, uint64_t bytes)
{
    const uint64_t end = offset + bytes;
    auto next = pages.lower_bound(offset - offset % sizeof(Page));
    while (next != pages.end() && next->first < end) {
        auto &[start, page] = *next;
        std::fill(page.begin() + (std::max(offset, start) - start),
                  page.begin() + std::min(end - start, sizeof(Page)), 0);
        next = page == Zeros ? pages.erase(next) : std::next(next);
    }
}

void
Store::visit(Archive &archive)
{
    uint64_t count = pages.size();
    archive(count);
    if (archive.loading()) {
        pages.clear();
        for (uint64_t start = 0; count > 0; --count) {
            archive(start);
            archive(pages.try_emplace(pages.end(), start)->second);
        }
        return;
    }
    for (auto &[key, page] : pages) {
        uint64_t start = key;
        archive(start, page);
    }
}

} // namespace gemflash::nvme
