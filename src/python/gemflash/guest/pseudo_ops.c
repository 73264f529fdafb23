/* gem5's pseudo-instructions, as functions. Each ISA encodes them its way. */

#include "m5.h"

#if defined(__aarch64__)
#define ENCODED(number) ".inst 0xFF000110 + (" #number " << 16)"
#elif defined(__riscv)
#define ENCODED(number) ".4byte 0x7B + (" #number " << 25)"
#else
#define ENCODED(number) ".byte 0x0F, 0x04\n.word " #number
#endif

#define PSEUDO_OP(name, number)                                               \
    __asm__(".text\n.balign 4\n.globl " #name "\n" #name                      \
            ": " ENCODED(number) "\nret\n")

PSEUDO_OP(m5Exit, 0x21);
PSEUDO_OP(m5Fail, 0x22);
PSEUDO_OP(m5ResetStats, 0x40);
PSEUDO_OP(m5DumpStats, 0x41);
PSEUDO_OP(m5Checkpoint, 0x43);
PSEUDO_OP(m5WriteFile, 0x4F);
PSEUDO_OP(m5ReadFile, 0x50);
PSEUDO_OP(m5SwitchCpu, 0x52);

#ifdef __x86_64__

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* The address form: a load from `where`, with the arguments in place. */
long byAddress(long first, long second, long third, long fourth,
               const char *where);
__asm__(".text\nbyAddress: movq (%r8), %rax\nret\n");

/* The board's window for that form. Each number has 256 bytes of it. */
static const char *
window(void)
{
    static const char *mapped;
    if (!mapped) {
        const int memory = open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
        mapped = mmap(NULL, 0x10000, PROT_READ | PROT_WRITE, MAP_SHARED,
                      memory, 0xFFFF0000);
        if (mapped == MAP_FAILED) {
            perror("m5: a KVM CPU needs /dev/mem");
            _exit(1);
        }
        close(memory);
    }
    return mapped;
}

/* A real CPU finds a pseudo-instruction illegal, so it is done here. */
static void
retryByAddress(int number, siginfo_t *cause, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = cause->si_addr;
    if (code[0] != 0x0F || code[1] != 0x04) {
        signal(number, SIG_DFL);
        return;
    }
    registers[REG_RAX] =
        byAddress(registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                  registers[REG_RCX], window() + (code[2] << 8));
    registers[REG_RIP] += 4;
}

__attribute__((constructor)) static void
prepareForKvm(void)
{
    const struct sigaction action = {.sa_sigaction = retryByAddress,
                                     .sa_flags = SA_SIGINFO};
    sigaction(SIGILL, &action, NULL);
}

#endif
