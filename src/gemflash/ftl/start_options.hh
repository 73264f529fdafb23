#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{

/** Real firmware, in place of the built-in controller and FTL. */
struct FirmwareOptions
{
    /** Its ELF file; empty for none. */
    std::string elf = {};
    /** The readings give each function's cost. */
    bool profile = false;
    /** Wait for gdb on this port of the loopback address; 0 for any. */
    std::optional<uint16_t> gdbPort = {};
    /** The file to which it prints; empty for standard error. */
    std::string console = {};
};

struct StartOptions
{
    uint64_t seed = 1;
    /** "empty", "fill", "steady" or "workload". */
    std::string precondition = "fill";
    /** Carry a tag for every sector, and judge every read. */
    bool verify = false;
    /** A drive image to start from instead of `precondition`. */
    std::string image = {};
    /** Replaces the policy that ftl.gc names. */
    std::shared_ptr<VictimPolicy> victimPolicy = {};
    /** Called with the share of a steady start that is done; may throw. */
    std::function<void(double)> progress = {};
    /** A checkpoint that will be restored, whose layout the drive takes. */
    std::string checkpoint = {};
    FirmwareOptions firmware = {};
};

} // namespace gemflash
