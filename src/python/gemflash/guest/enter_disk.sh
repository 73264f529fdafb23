# Runs the command in the user's disk image. Process 1 becomes this script.

give_up() {
    echo "<2>gemflash: $1" >/dev/kmsg
    exec m5 exit 1
}

find_disk() {
    tries=0
    until [ -b /dev/sda ] || [ -b /dev/hda ]; do
        [ $((tries += 1)) -le 100 ] || return 1
        usleep 100000
    done
}

mount_disk() {
    for device in /dev/[sh]da?* /dev/[sh]da; do
        [ -b "$device" ] && mount "$device" /disk 2>/dev/null || continue
        [ -e /disk/bin/sh ] || [ -L /disk/bin/sh ] && return
        umount /disk
    done
    return 1
}

find_disk ||
    give_up "no IDE disk; the kernel needs ATA_PIIX and BLK_DEV_SD built in"
mount_disk ||
    give_up "the disk has no file system with /bin/sh that this kernel can mount"
mkdir -p /disk/dev /disk/proc /disk/sys
for folder in dev proc sys; do
    mount -o bind /$folder /disk/$folder
done
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
exec m5 run chroot /disk /bin/sh -c "$(cat /command)"
