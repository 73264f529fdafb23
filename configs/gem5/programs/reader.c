// Reads a file at random, past the page cache, from several threads.
//
// cc -O2 -static -pthread reader.c -o reader
// reader FILE THREADS READS_EACH

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum
{
    Block = 8192,
    MostThreads = 255
};

static int file;
static long blocks, readsEach;

static void *
readSome(void *seedPointer)
{
    _Alignas(4096) char buffer[Block];
    for (long done = 0; done < readsEach; ++done) {
        const off_t offset = rand_r(seedPointer) % blocks * Block;
        if (pread(file, buffer, Block, offset) != Block) {
            perror("pread");
            exit(1);
        }
    }
    return NULL;
}

static long
microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int
main(int count, char **words)
{
    const long threads = count == 4 ? atol(words[2]) : 0;
    if (threads < 1 || threads > MostThreads) {
        fputs("usage: reader FILE THREADS READS_EACH\n", stderr);
        return 2;
    }
    readsEach = atol(words[3]);
    file = open(words[1], O_RDONLY | O_DIRECT);
    blocks = lseek(file, 0, SEEK_END) / Block;
    if (blocks < 1) {
        fprintf(stderr, "%s: need a file of 8 KiB or more\n", words[1]);
        return 2;
    }
    pthread_t readers[MostThreads];
    unsigned seeds[MostThreads];
    const long start = microseconds();
    for (long i = 0; i < threads; ++i) {
        seeds[i] = i + 1;
        if (pthread_create(&readers[i], NULL, readSome, &seeds[i]) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 1;
        }
    }
    for (long i = 0; i < threads; ++i) {
        pthread_join(readers[i], NULL);
    }
    printf("%ld reads in %ld us\n", threads * readsEach,
           microseconds() - start);
    return 0;
}
