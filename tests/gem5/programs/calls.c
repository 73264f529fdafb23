// Makes the system calls in a file, one a line: the number, then arguments.
// An argument is a number, 'PATH, bBYTES (a buffer), vBYTES (two iovecs over
// one) or tNANOSECONDS (a timespec). For each call it prints the result or
// -errno, a hash of the buffer, and the nanoseconds taken.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum
{
    Billion = 1000000000,
    // Few enough bytes to be quick, and in step with no block size.
    Stride = 251
};

static _Alignas(4096) unsigned char buffer[4 << 20];
static long bufferBytes;
static unsigned char stamp;

static long
nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * Billion + now.tv_nsec;
}

static long
argument(char *word)
{
    static struct iovec halves[2];
    static struct timespec time;
    const long number = atol(word + 1);
    switch (word[0]) {
        case '\'':
            return (long)(word + 1);
        case 't':
            time = (struct timespec){number / Billion, number % Billion};
            return (long)&time;
        case 'b':
        case 'v':
            bufferBytes = number;
            for (long at = 0; at < number; at += Stride) {
                buffer[at] = ++stamp;
            }
            halves[0] = (struct iovec){buffer, number / 2};
            halves[1] =
                (struct iovec){buffer + number / 2, number - number / 2};
            return word[0] == 'b' ? (long)buffer : (long)halves;
        default:
            return atol(word);
    }
}

int
main(int count, char **words)
{
    char line[1024];
    FILE *calls = count == 2 ? fopen(words[1], "r") : NULL;
    while (calls && fgets(line, sizeof line, calls)) {
        long values[7] = {0};
        bufferBytes = 0;
        char *word = strtok(line, " \n");
        for (int at = 0; word && at < 7; word = strtok(NULL, " \n")) {
            values[at++] = argument(word);
        }
        const long start = nanoseconds();
        const long result = syscall(values[0], values[1], values[2], values[3],
                                    values[4], values[5], values[6]);
        const long taken = nanoseconds() - start;
        unsigned hash = 0;
        for (long at = 0; at < bufferBytes; at += Stride) {
            hash = hash * 31 + buffer[at];
        }
        printf("%ld %u %ld\n", result == -1 ? -errno : result, hash, taken);
    }
    return !calls;
}
