#pragma once

#include <map>
#include <vector>

#include "gemflash/controller/request.hh"

namespace gemflash
{

/** How often each length of read or write occurs. */
class Lengths
{
  public:
    void add(uint64_t bytes)
    {
        const uint64_t sectors = bytes / SectorBytes;
        ++(bytes % SectorBytes == 0 && sectors < usual.size() ? usual[sectors]
                                                              : others[bytes]);
    }

    void add(const BlockCommand &command)
    {
        if (command.op <= Op::Write) {
            add(command.sectors * SectorBytes);
        }
    }

    /** The number of requests of each length in bytes. */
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
    /** Counts by length in sectors, up to 4 MiB. `others` has the rest. */
    std::vector<uint64_t> usual = std::vector<uint64_t>(8193);
    std::map<uint64_t, uint64_t> others;
};

} // namespace gemflash
