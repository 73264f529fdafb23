/*
 * Process 1. It is not a script, which would cost seconds of host time for
 * each program.
 */

#include "m5.h"

#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <linux/random.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

static int
openWhenReady(const char *device)
{
    for (int waited = 0; waited < 1000; ++waited) {
        const int file = open(device, O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            return file;
        }
        usleep(10000);
    }
    giveUp("no %s; the kernel needs BLK_DEV_NVME and DEVTMPFS built in",
           device);
}

/* With its default of none, Linux 6.1 may reorder the writes of a zone. */
static void
orderWritesIfZoned(int drive, int space)
{
    char path[64];
    char model = 0;
    sprintf(path, "/sys/block/nvme%dn%d/queue/zoned", drive, space);
    const int zoned = open(path, O_RDONLY | O_CLOEXEC);
    /* It is "host-managed" or "none". */
    if (read(zoned, &model, 1) == 1 && model == 'h') {
        sprintf(path, "/sys/block/nvme%dn%d/queue/scheduler", drive, space);
        const int scheduler = open(path, O_WRONLY | O_CLOEXEC);
        if (dprintf(scheduler, "mq-deadline") < 0) {
            giveUp("zones need a kernel with MQ_IOSCHED_DEADLINE built in");
        }
        close(scheduler);
    }
    close(zoned);
}

static void
awaitNamespaces(int drive)
{
    static uint32_t active[1024];
    char device[32];
    sprintf(device, "/dev/nvme%d", drive);
    const int controller = openWhenReady(device);
    /* Identify, for the list of active namespaces. */
    struct nvme_admin_cmd identify = {.opcode = 6,
                                      .addr = (uintptr_t)active,
                                      .data_len = sizeof(active),
                                      .cdw10 = 2};
    if (ioctl(controller, NVME_IOCTL_ADMIN_CMD, &identify) != 0) {
        giveUp("%s does not list its namespaces", device);
    }
    close(controller);
    for (int index = 0; index < 1024 && active[index]; ++index) {
        sprintf(device, "/dev/nvme%dn%d", drive, index + 1);
        /* Opening it waits for the scan of its partitions. */
        close(openWhenReady(device));
        orderWritesIfZoned(drive, index + 1);
    }
}

/* The boot had no drives, so that its checkpoint would suit any. */
static void
findDrives(void)
{
    const int rescan = open("/sys/bus/pci/rescan", O_WRONLY | O_CLOEXEC);
    if (write(rescan, "1", 1) != 1) {
        giveUp("cannot scan the PCI bus; the kernel needs PCI and SYSFS");
    }
    char device[32];
    int drive = 0;
    do {
        awaitNamespaces(drive);
        sprintf(device, "/dev/nvme%d", ++drive);
    } while (access(device, F_OK) == 0);
}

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
