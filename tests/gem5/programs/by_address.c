// Gives the m5 command's handler what a KVM CPU would: an illegal m5WriteFile.

// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "../../../src/python/gemflash/guest/pseudo_ops.c"

int
main(void)
{
    char text[] = "by address";
    char file[] = "address.out";
    siginfo_t cause = {.si_addr = m5WriteFile};
    ucontext_t context = {};
    greg_t *registers = context.uc_mcontext.gregs;
    registers[REG_RDI] = (greg_t)text;
    registers[REG_RSI] = sizeof(text) - 1;
    registers[REG_RCX] = (greg_t)file;
    struct sigaction action;
    sigaction(SIGILL, NULL, &action);
    action.sa_sigaction(SIGILL, &cause, &context);
    printf("wrote %lld, skipped %lld\n", registers[REG_RAX],
           registers[REG_RIP]);
    return 0;
}
