// Maps a flash memory, writes to each of its first pages, maps it again, and
// reads them back.
//
// cc -O2 -static map_flash.c -o map_flash

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum
{
    Page = 4096,
    Pages = 64
};

static long *
map(int device)
{
    long *words = mmap(NULL, Pages * Page, PROT_READ | PROT_WRITE, MAP_SHARED,
                       device, 0);
    if (words == MAP_FAILED) {
        perror("/dev/dax0.0");
        exit(2);
    }
    return words;
}

int
main(void)
{
    const long stride = Page / sizeof(long);
    const int device = open("/dev/dax0.0", O_RDWR);
    long *words = map(device);
    for (long page = 0; page < Pages; ++page) {
        words[page * stride] = page * page + 1;
    }
    munmap(words, Pages * Page);

    words = map(device);
    int right = 0;
    for (long page = 0; page < Pages; ++page) {
        right += words[page * stride] == page * page + 1;
    }
    printf("%d of %d pages read back", right, Pages);
    // Under Linux, the size is in /sys/bus/dax/devices/dax0.0/size instead.
    const long size = lseek(device, 0, SEEK_END);
    printf(size > 0 ? ", on a device of %ld bytes\n" : "\n", size);
    return right != Pages;
}
