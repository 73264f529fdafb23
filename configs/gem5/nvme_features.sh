# Interrupt coalescing, and a format of one namespace, from inside Linux:
#   gemflash linux --drive reference --set geometry.blocks=64 \
#       --set nvme.namespaces=2 --copy-in configs/gem5/nvme_features.sh \
#       -- sh /nvme_features.sh
set -e

interrupts() {
    awk '/nvme0q[1-9]/ { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i }
         END { print sum }' /proc/interrupts
}

read_a_burst() {
    before=$(interrupts)
    fio --thread --name=burst --filename=/dev/nvme0n1 --direct=1 --rw=read \
        --bs=8k --size=512k --ioengine=libaio --iodepth=16 >/dev/null
    echo "$1: $(($(interrupts) - before)) interrupts for 64 reads"
}

read_a_burst plain
# Wait for 7 + 1 completions, or 10 times 100 us.
nvme set-feature /dev/nvme0 --feature-id=8 --value=0x0a07 >/dev/null
read_a_burst coalesced

# Format 1 has blocks of 4 KiB.
nvme format /dev/nvme0n2 --lbaf=1 --force >/dev/null
echo block sizes: $(cat /sys/block/nvme0n*/queue/logical_block_size)
