/* Readies the guest's drives and memory-side flash. */

#include "m5.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/nvme_ioctl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Writes to a file of sysfs. False if Linux refuses. */
static int
tell(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const int taken = write(file, text, strlen(text)) >= 0;
    close(file);
    return taken;
}

static int
openWhenReady(const char *device, const char *options)
{
    for (int waited = 0; waited < 1000; ++waited) {
        const int file = open(device, O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            return file;
        }
        usleep(10000);
    }
    giveUp("no %s; the kernel needs %s", device, options);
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
        if (!tell(path, "mq-deadline")) {
            giveUp("zones need a kernel with MQ_IOSCHED_DEADLINE built in");
        }
    }
    close(zoned);
}

static void
awaitNamespaces(int drive)
{
    static uint32_t active[1024];
    char device[32];
    sprintf(device, "/dev/nvme%d", drive);
    const int controller = openWhenReady(device, "DEVTMPFS");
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
        close(openWhenReady(device, "DEVTMPFS"));
        orderWritesIfZoned(drive, index + 1);
    }
}

static int
countDrives(void)
{
    glob_t devices = {};
    glob("/sys/bus/pci/devices/*/class", 0, NULL, &devices);
    int drives = 0;
    for (size_t at = 0; at < devices.gl_pathc; ++at) {
        char kind[9] = "";
        const int file = open(devices.gl_pathv[at], O_RDONLY | O_CLOEXEC);
        drives += read(file, kind, 8) == 8 && strcmp(kind, "0x010802") == 0;
        close(file);
    }
    globfree(&devices);
    return drives;
}

/* The boot had no drives, so that its checkpoint would suit any. */
void
findDrives(void)
{
    if (!tell("/sys/bus/pci/rescan", "1")) {
        giveUp("cannot scan the PCI bus; the kernel needs PCI and SYSFS");
    }
    const int drives = countDrives();
    if (drives == 0 && access("/dev/dax0.0", F_OK) != 0) {
        giveUp("no drive on the PCI bus; the kernel needs this board's PCI "
               "host driver");
    }
    if (drives > 0 && access("/sys/bus/pci/drivers/nvme", F_OK) != 0) {
        giveUp("this kernel has no NVMe driver; build BLK_DEV_NVME in, or if "
               "it is a module, add --modules");
    }
    for (int drive = 0; drive < drives; ++drive) {
        awaitNamespaces(drive);
    }
}

void
loadModules(void)
{
    glob_t modules = {};
    glob("/modules/*", 0, NULL, &modules);
    for (size_t at = 0; at < modules.gl_pathc; ++at) {
        const char *name = modules.gl_pathv[at];
        const int file = open(name, O_RDONLY | O_CLOEXEC);
        if (syscall(SYS_finit_module, file, "", 0) != 0 && errno != EEXIST) {
            giveUp("cannot load %s: %m; give the --modules of this kernel",
                   name);
        }
        close(file);
    }
    globfree(&modules);
}

/* Linux takes the flash for persistent memory. These are ndctl's steps. */
void
makeDaxDevice(void)
{
#define SEED "/sys/bus/nd/devices/dax0.0/"
    const char *options = "X86_PMEM_LEGACY and DEV_DAX_PMEM built in";
    close(openWhenReady("/sys/bus/nd/devices/namespace0.0/size", options));
    close(openWhenReady(SEED "uuid", options));
    /* Linux's records of the pages go in RAM, to cause no flash traffic. */
    if (!tell(SEED "uuid", "00000000-0000-4000-8000-00000000f1a5") ||
        !tell(SEED "mode", "ram") || !tell(SEED "align", "4096") ||
        !tell(SEED "namespace", "namespace0.0") ||
        !tell("/sys/bus/nd/drivers/dax_pmem/bind", "dax0.0")) {
        giveUp("cannot make /dev/dax0.0: %m; the kernel needs %s", options);
    }
    close(openWhenReady("/dev/dax0.0", options));
}
