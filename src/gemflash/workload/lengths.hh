#pragma once

#include <map>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/** How often each request length occurs. */
class Lengths
{
  public:
    void add(uint64_t bytes)
    {
        if (bytes % SectorBytes == 0 && bytes / SectorBytes < usual.size()) {
            ++usual[bytes / SectorBytes];
        } else {
            ++others[bytes];
        }
    }

    /** Bytes to count. */
    std::map<uint64_t, uint64_t> counts() const
    {
        std::map<uint64_t, uint64_t> all = others;
        for (size_t sectors = 0; sectors < usual.size(); ++sectors) {
            if (usual[sectors]) {
                all[sectors * SectorBytes] = usual[sectors];
            }
        }
        return all;
    }

  private:
    /** By sectors, up to 4 MiB. */
    std::vector<uint64_t> usual = std::vector<uint64_t>(8193);
    std::map<uint64_t, uint64_t> others;
};

} // namespace gemflash
