#!/bin/sh
# Process 1 of the guest. Each program that it starts costs a second of host time.
export PATH=/bin HOME=/

give_up() {
    echo "<2>gemflash: $1" >/dev/kmsg
    exec m5 exit 1
}

# Waits for one of the named devices, for ten seconds of guest time.
await() {
    tries=0
    while [ $((tries += 1)) -le 100 ]; do
        for device; do
            [ -b "$device" ] && return
        done
        usleep 100000
    done
    return 1
}

mount_system() {
    mount -t devtmpfs dev "$1/dev"
    mount -t proc proc "$1/proc"
    mount -t sysfs sys "$1/sys"
}

mount_disk() {
    for device in /dev/[sh]da?* /dev/[sh]da; do
        [ -b "$device" ] && mount "$device" /disk 2>/dev/null || continue
        [ -e /disk/bin/sh ] || [ -L /disk/bin/sh ] && return
        umount /disk
    done
    return 1
}

mount_system ""
m5 seed
await /dev/nvme0n1 ||
    give_up "no /dev/nvme0n1; the kernel needs BLK_DEV_NVME and DEVTMPFS built in"
[ -d /disk ] || exec m5 run sh /command </dev/null

await /dev/sda /dev/hda ||
    give_up "no IDE disk; the kernel needs ATA_PIIX and BLK_DEV_SD built in"
mount_disk ||
    give_up "the disk has no file system with /bin/sh that this kernel can mount"
mkdir -p /disk/dev /disk/proc /disk/sys
mount_system /disk
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
exec m5 run chroot /disk /bin/sh -c "$(cat /command)" </dev/null
