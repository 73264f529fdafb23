#include "gemflash/core/machine_memory.hh"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace gemflash
{
namespace
{

/**
 * The memory limit of a container or Slurm job. It is the lowest limit of the
 * process's control group and that group's ancestors.
 */
uint64_t
controlGroupLimit()
{
    uint64_t least = ~uint64_t(0);
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.rfind("0::", 0) == 0;
        if (!unified && line.find(":memory:") == std::string::npos) {
            continue;
        }
        const std::string root =
            unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        const char *name = unified ? "/memory.max" : "/memory.limit_in_bytes";
        for (std::filesystem::path group = line.substr(line.rfind(':') + 1);;
             group = group.parent_path()) {
            if (uint64_t limit = 0;
                std::ifstream(root + group.string() + name) >> limit) {
                least = std::min(least, limit);
            }
            if (group == group.parent_path()) {
                break;
            }
        }
    }
    return least;
}

} // namespace

uint64_t
machineMemory()
{
    rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    return std::min({uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                     uint64_t(addresses.rlim_cur), controlGroupLimit()});
}

} // namespace gemflash
