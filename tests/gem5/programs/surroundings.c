// Prints its arguments, its environment and the computer's memory.

#include <stdio.h>
#include <sys/sysinfo.h>

static void
printAll(char **words)
{
    for (; *words; ++words) {
        printf("[%s]", *words);
    }
    putchar(' ');
}

int
main(int count, char **arguments, char **environment)
{
    struct sysinfo computer;
    sysinfo(&computer);
    printAll(arguments + 1);
    printAll(environment);
    printf("%lu MiB\n", computer.totalram * computer.mem_unit >> 20);
    return 0;
}
