#pragma once

#include <array>
#include <map>
#include <set>

#include "cpu/reg_class.hh"
#include "params/FlashSyscalls.hh"

namespace gem5
{

class Process;

namespace flash
{

/** The system calls that we answer, or pass on to gem5 in another's place. */
enum class Call : uint8_t
{
    // clang-format off
    Read, Write, Pread, Pwrite, Readv, Writev, Preadv, Pwritev, Preadv2,
    Pwritev2, Fsync, Fdatasync, Syncfs, Sync, Fallocate, Fadvise, Sendfile,
    Open, Creat, Openat, Truncate, Ftruncate, Unlink, Unlinkat, Rename,
    Renameat, Renameat2, Link, Linkat, Fstat, Fstatat, Close, Exit, ExitGroup,
    Dup, Dup2, Dup3, Fcntl, Flock, Lseek, Mmap, Mprotect, Munmap, Mremap,
    Msync, Mlock, Munlock, Nanosleep, ClockNanosleep, Tgkill, Clone, Clone3,
    Other
    // clang-format on
};

/** How Linux numbers its calls. Arm and RISC-V share the generic way. */
struct CallNumbers
{
    std::map<uint64_t, Call> calls;
    /** Those whose first argument gem5 uses as a descriptor, unchecked. */
    std::set<uint64_t> takeDescriptor;
    /** Those that look up their second, a path, from such a descriptor. */
    std::set<uint64_t> takeFolder;
};

/** How the programs of one ISA call Linux. */
struct Abi
{
    /** Ends the simulation if the program is of no ISA that we know. */
    static const Abi &of(const Process &process);

    Call kindOf(uint64_t given) const;
    uint64_t numberOf(Call kind) const;

    RegId number;
    RegId result;
    std::array<RegId, 6> arguments;
    const CallNumbers &numbers;
    /** O_DIRECT. The computer that runs gem5 may use another value. */
    int direct;
    /** The calls that gem5 has a function for. */
    std::vector<uint64_t> FlashSyscallsParams::*emulated;
};

} // namespace flash
} // namespace gem5
