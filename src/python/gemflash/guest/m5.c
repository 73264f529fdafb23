/* The guest's line to gem5, through x86 pseudo-instructions. */

#include <fcntl.h>
#include <linux/random.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A pseudo-instruction is 0F 04 and a 16-bit number, called like a function.
 */
#define PSEUDO_OP(name, number)                                               \
    __asm__(".text\n" #name ": .byte 0x0F, 0x04\n.word " #number "\nret\n")

PSEUDO_OP(m5Fail, 0x22);
PSEUDO_OP(m5ResetStats, 0x40);
PSEUDO_OP(m5DumpStats, 0x41);
PSEUDO_OP(m5WriteFile, 0x4F);
PSEUDO_OP(m5SwitchCpu, 0x52);

void m5Fail(long delay, long code);
void m5ResetStats(long delay, long period);
void m5DumpStats(long delay, long period);
void m5WriteFile(const char *data, long size, long offset, const char *name);
void m5SwitchCpu(void);

/* Copies standard input to a file in gem5's output folder as it arrives. */
static int
relay(const char *name)
{
    static char buffer[65536];
    long offset = 0;
    long size = 0;
    while ((size = read(0, buffer, sizeof(buffer))) > 0) {
        m5WriteFile(buffer, size, offset, name);
        offset += size;
    }
    return size < 0;
}

/*
 * Tells Linux that its random pool is ready. Otherwise the first reader of
 * /dev/urandom spins for seconds of guest time to gather jitter.
 */
static int
seed(void)
{
    int bits = 256;
    return ioctl(open("/dev/urandom", O_WRONLY), RNDADDTOENTCNT, &bits) != 0;
}

int
main(int argc, char **argv)
{
    const char *verb = argc > 1 ? argv[1] : "";
    if (argc == 3 && strcmp(verb, "relay") == 0) {
        return relay(argv[2]);
    }
    if (strcmp(verb, "seed") == 0) {
        return seed();
    }
    if (strcmp(verb, "exit") == 0) {
        m5Fail(0, argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    } else if (strcmp(verb, "switchcpu") == 0) {
        m5SwitchCpu();
    } else if (strcmp(verb, "resetstats") == 0) {
        m5ResetStats(0, 0);
    } else if (strcmp(verb, "dumpstats") == 0) {
        m5DumpStats(0, 0);
    } else {
        fputs("usage: m5 exit [STATUS] | resetstats | dumpstats | "
              "relay FILE | switchcpu | seed\n",
              stderr);
        return 2;
    }
    return 0;
}
