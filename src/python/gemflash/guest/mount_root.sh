# Mounts the command's root at /disk. The argument is "disk" or "drive".

give_up() {
    echo "<2>gemflash: $1" >/dev/kmsg
    exit 1
}

find_disk() {
    tries=0
    until [ -b /dev/sda ] || [ -b /dev/hda ] || [ -b /dev/vda ]; do
        [ $((tries += 1)) -le 100 ] || return 1
        usleep 100000
    done
}

mount_first() {
    for device; do
        [ -b "$device" ] && mount "$device" /disk 2>/dev/null || continue
        [ -e /disk/bin/sh ] || [ -L /disk/bin/sh ] && return
        umount /disk
    done
    return 1
}

if [ "$1" = disk ]; then
    find_disk ||
        give_up "no disk; the kernel needs ATA_PIIX and BLK_DEV_SD, or VIRTIO_BLK"
    mount_first /dev/[shv]da?* /dev/[shv]da
else
    mount_first /dev/nvme0n1p* /dev/nvme0n1
fi ||
    give_up "the $1 has no file system with /bin/sh that this kernel can mount"
mkdir -p /disk/dev /disk/proc /disk/sys
for folder in dev proc sys; do
    mount -o bind /$folder /disk/$folder
done
