#include "gemflash/gem5/isa/abi.hh"

#include "base/loader/object_file.hh"
#include "sim/process.hh"

#if GEMFLASH_ARM
#include "arch/arm/regs/int.hh"
#endif
#if GEMFLASH_RISCV
#include "arch/riscv/regs/int.hh"
#endif
#if GEMFLASH_X86
#include "arch/x86/regs/int.hh"
#endif

namespace gem5::flash
{
namespace
{

// clang-format off
/** From Linux's arch/x86/entry/syscalls/syscall_64.tbl. */
const CallNumbers X86Numbers{
    {{0, Call::Read}, {1, Call::Write}, {17, Call::Pread}, {18, Call::Pwrite},
     {19, Call::Readv}, {20, Call::Writev}, {295, Call::Preadv},
     {296, Call::Pwritev}, {327, Call::Preadv2}, {328, Call::Pwritev2},
     {74, Call::Fsync}, {75, Call::Fdatasync}, {306, Call::Syncfs},
     {162, Call::Sync}, {285, Call::Fallocate}, {221, Call::Fadvise},
     {40, Call::Sendfile}, {2, Call::Open}, {85, Call::Creat},
     {257, Call::Openat}, {76, Call::Truncate}, {77, Call::Ftruncate},
     {87, Call::Unlink}, {263, Call::Unlinkat}, {82, Call::Rename},
     {264, Call::Renameat}, {316, Call::Renameat2}, {86, Call::Link},
     {265, Call::Linkat}, {5, Call::Fstat}, {262, Call::Fstatat},
     {3, Call::Close}, {60, Call::Exit}, {231, Call::ExitGroup},
     {32, Call::Dup}, {33, Call::Dup2}, {292, Call::Dup3}, {72, Call::Fcntl},
     {73, Call::Flock}, {8, Call::Lseek}, {9, Call::Mmap},
     {10, Call::Mprotect}, {11, Call::Munmap}, {25, Call::Mremap},
     {26, Call::Msync}, {149, Call::Mlock}, {150, Call::Munlock},
     {35, Call::Nanosleep}, {230, Call::ClockNanosleep}, {234, Call::Tgkill},
     {56, Call::Clone}, {435, Call::Clone3}},
    {0, 1, 5, 8, 16, 17, 18, 19, 20, 32, 33, 40, 42, 43, 44, 45, 46, 47, 48,
     49, 50, 51, 52, 54, 55, 72, 77, 78, 91, 93, 138, 217, 285},
    {257, 258, 259, 260, 261, 262, 267, 268, 269, 332}};

/** From its include/uapi/asm-generic/unistd.h. */
const CallNumbers GenericNumbers{
    {{63, Call::Read}, {64, Call::Write}, {67, Call::Pread},
     {68, Call::Pwrite}, {65, Call::Readv}, {66, Call::Writev},
     {69, Call::Preadv}, {70, Call::Pwritev}, {286, Call::Preadv2},
     {287, Call::Pwritev2}, {82, Call::Fsync}, {83, Call::Fdatasync},
     {267, Call::Syncfs}, {81, Call::Sync}, {47, Call::Fallocate},
     {223, Call::Fadvise}, {71, Call::Sendfile}, {56, Call::Openat},
     {45, Call::Truncate}, {46, Call::Ftruncate}, {35, Call::Unlinkat},
     {38, Call::Renameat}, {276, Call::Renameat2}, {37, Call::Linkat},
     {80, Call::Fstat}, {79, Call::Fstatat}, {57, Call::Close},
     {93, Call::Exit}, {94, Call::ExitGroup}, {23, Call::Dup},
     {24, Call::Dup3}, {25, Call::Fcntl}, {32, Call::Flock}, {62, Call::Lseek},
     {222, Call::Mmap}, {226, Call::Mprotect}, {215, Call::Munmap},
     {216, Call::Mremap}, {227, Call::Msync}, {228, Call::Mlock},
     {229, Call::Munlock}, {101, Call::Nanosleep}, {115, Call::ClockNanosleep},
     {131, Call::Tgkill}, {220, Call::Clone}, {435, Call::Clone3}},
    {23, 25, 29, 44, 46, 47, 52, 55, 61, 62, 63, 64, 65, 66, 67, 68, 71, 80,
     200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212},
    {33, 34, 48, 53, 54, 56, 78, 79}};
// clang-format on

} // namespace

const Abi &
Abi::of(const Process &process)
{
    [[maybe_unused]] const loader::Arch arch = process.objFile->getArch();
#if GEMFLASH_X86
    if (arch == loader::X86_64) {
        using namespace X86ISA::int_reg;
        static const Abi abi{
            Rax,        Rax,    {Rdi, Rsi, Rdx, R10, R8, R9},
            X86Numbers, 040000, &FlashSyscallsParams::x86_calls};
        return abi;
    }
#endif
#if GEMFLASH_ARM
    if (arch == loader::Arm64) {
        using namespace ArmISA::int_reg;
        static const Abi abi{X8,
                             X0,
                             {X0, X1, X2, X3, X4, X5},
                             GenericNumbers,
                             0200000,
                             &FlashSyscallsParams::arm_calls};
        return abi;
    }
#endif
#if GEMFLASH_RISCV
    if (arch == loader::Riscv64) {
        using namespace RiscvISA::int_reg;
        static const Abi abi{A7,
                             A0,
                             {A0, A1, A2, A3, A4, A5},
                             GenericNumbers,
                             040000,
                             &FlashSyscallsParams::riscv_calls};
        return abi;
    }
#endif
    fatal("bad input: %s is not an x86-64, AArch64 or RV64 program; "
          "FlashSyscalls knows no other calls",
          process.progName());
}

Call
Abi::kindOf(uint64_t given) const
{
    const auto found = numbers.calls.find(given);
    return found == numbers.calls.end() ? Call::Other : found->second;
}

uint64_t
Abi::numberOf(Call kind) const
{
    for (const auto &[given, one] : numbers.calls) {
        if (one == kind) {
            return given;
        }
    }
    panic("this ISA lacks a call that FlashSyscalls passes on");
}

} // namespace gem5::flash
