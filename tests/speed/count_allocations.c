/* Preloaded into a process, this prints how often it asked for memory. */

#include <stddef.h>
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc names these. */
void *__libc_malloc(size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier) */

static unsigned long allocations;

void *
malloc(size_t bytes)
{
    ++allocations;
    return __libc_malloc(bytes);
}

void *
aligned_alloc(size_t alignment, size_t bytes)
{
    ++allocations;
    return __libc_memalign(alignment, bytes);
}

__attribute__((destructor)) static void
report(void)
{
    fprintf(stderr, "allocations %lu\n", allocations);
}
