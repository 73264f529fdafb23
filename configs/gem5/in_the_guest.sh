# Runs in the guest, and leaves its figures in a folder to copy out.
#
# gemflash linux --copy-in configs/gem5/in_the_guest.sh --copy-out figures \
#     -- sh in_the_guest.sh

set -e
mkdir figures
# With --outdir, stats.txt gets a dump for each size.
for size in 4k 64k; do
    m5 resetstats
    dd if=/dev/nvme0n1 of=/dev/null bs=$size count=10 iflag=direct 2>figures/$size
    m5 dumpstats
done
