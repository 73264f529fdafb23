/*
 * Process 1. It is not a script, which would cost seconds of host time for
 * each program.
 */

#include "m5.h"

#include <fcntl.h>
#include <linux/random.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

static void
enterRoot(const char *kind)
{
    const pid_t child = fork();
    if (child == 0) {
        execlp("sh", "sh", "/mount_root.sh", kind, NULL);
        _exit(127);
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 ||
        chroot("/disk") != 0 || chdir("/") != 0) {
        giveUp("cannot make the %s the root", kind);
    }
    setenv("PATH",
           "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", 1);
}

int
init(void)
{
    mount("dev", "/dev", "devtmpfs", 0, NULL);
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sys", "/sys", "sysfs", 0, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    setenv("PATH", "/bin", 1);
    /* Or the first reader of /dev/urandom spins to gather jitter. */
    int bits = 256;
    ioctl(open("/dev/urandom", O_WRONLY | O_CLOEXEC), RNDADDTOENTCNT, &bits);
    loadModules();
    /* Linux hands on the kernel arguments that it does not know. */
    if (getenv("flash_memory")) {
        makeDaxDevice();
    }

    static struct Record record;
    /* Every run starts here. */
    m5Checkpoint(0, 0);
    while (!openParcel(&record)) {
    }

    findDrives();
    char *program[4] = {};
    int words = 0;
    while (nextRecord(&record)) {
        if (record.header.mode) {
            unpack(&record);
        } else if (isOrder(&record, "root")) {
            enterRoot(textOf(&record));
        } else if (isOrder(&record, "sync")) {
            sync();
        } else if (isOrder(&record, "word") && words < 3) {
            program[words++] = textOf(&record);
        }
    }
    return run(program);
}
