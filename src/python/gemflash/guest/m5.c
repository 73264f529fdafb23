/* The guest's line to gem5, and the commands that it runs. */

#include "m5.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

void
giveUp(const char *pattern, ...)
{
    /* The level "critical", which the console shows. */
    char line[900] = "<2>gemflash: ";
    const size_t used = strlen(line);
    va_list values;
    va_start(values, pattern);
    vsnprintf(line + used, sizeof(line) - used - 1, pattern, values);
    va_end(values);
    strcat(line, "\n");
    /*
     * Unlike the terminal, this has printed by the time that it returns.
     * dprintf() would print nothing, as it first seeks.
     */
    write(open("/dev/kmsg", O_WRONLY), line, strlen(line));
    m5Fail(0, 1);
    _exit(1);
}

/* The host has its results, and runs on only if it wants files. */
static void
leave(long status)
{
    m5Fail(0, status);
    static struct Record record;
    if (openParcel(&record)) {
        sendFiles(&record);
        sync();
        mount(NULL, "/", NULL, MS_REMOUNT | MS_RDONLY, NULL);
        m5Exit(0);
    }
}

/* A pipe whose bytes go to a file in gem5's output folder. */
struct Relay
{
    int ends[2];
    long offset;
    /* Not a literal: gem5 cannot read a page that was never touched. */
    char file[16];
};

/* Passes on what waits in the pipe now. */
static void
forward(struct Relay *relay)
{
    static char buffer[65536];
    const long size = read(relay->ends[0], buffer, sizeof(buffer));
    if (size > 0) {
        m5WriteFile(buffer, size, relay->offset, relay->file);
        relay->offset += size;
    }
}

static void
wake(int signal)
{
    (void)signal;
}

/* What the program leaves in the background is not waited for. */
int
run(char **program)
{
    struct Relay relays[2] = {{.file = "guest.out"}, {.file = "guest.err"}};
    struct pollfd waits[2];
    for (int i = 0; i < 2; ++i) {
        if (pipe2(relays[i].ends, O_CLOEXEC) != 0) {
            return 1;
        }
        fcntl(relays[i].ends[0], F_SETFL, O_NONBLOCK);
        waits[i] = (struct pollfd){relays[i].ends[0], POLLIN, 0};
    }
    sigset_t ended, usual;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &usual);
    signal(SIGCHLD, wake);

    m5SwitchCpu();
    const pid_t child = fork();
    if (child < 0) {
        return 1;
    }
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        dup2(relays[0].ends[1], STDOUT_FILENO);
        dup2(relays[1].ends[1], STDERR_FILENO);
        execvp(program[0], program);
        perror(program[0]);
        _exit(127);
    }
    int status = 0;
    pid_t reaped = 0;
    while (reaped != child) {
        /* As process 1, this also inherits and reaps orphans. */
        reaped = waitpid(-1, &status, WNOHANG);
        if (reaped == 0) {
            ppoll(waits, 2, NULL, &usual);
        }
        forward(&relays[0]);
        forward(&relays[1]);
    }
    leave(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    return pause();
}

int
main(int argc, char **argv)
{
    const char *verb = argc > 1 ? argv[1] : "";
    if (argc > 2 && strcmp(verb, "run") == 0) {
        return run(argv + 2);
    }
    if (strcmp(argv[0], "/init") == 0) {
        return init();
    }
    if (strcmp(verb, "exit") == 0) {
        leave(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    } else if (strcmp(verb, "resetstats") == 0) {
        m5ResetStats(0, 0);
    } else if (strcmp(verb, "dumpstats") == 0) {
        m5DumpStats(0, 0);
    } else if (strcmp(verb, "checkpoint") == 0) {
        m5Checkpoint(0, 0);
    } else {
        fputs(
            "usage: m5 exit [STATUS] | resetstats | dumpstats | checkpoint | "
            "run PROGRAM...\n",
            stderr);
        return 2;
    }
    return 0;
}
