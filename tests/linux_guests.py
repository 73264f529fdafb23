"""What the tests of `gemflash linux` share."""

import hashlib
import json
import re

from gemflash.guest.isa import ISAS
from gemflash.guest.tools import default_tools

# 12 MiB of flash, aged, so that collection moves data from the first write.
TINY = [
    "--drive=reference",
    "--precondition=steady",
    "--set=geometry.channels=2",
    "--set=geometry.ways=2",
    "--set=geometry.dies=1",
    "--set=geometry.planes=1",
    "--set=geometry.blocks=48",
    "--set=geometry.pages=8",
    "--set=ftl.over_provisioning=0.25",
]
ROUND_TRIP = """
set -e
mke2fs -q -t ext4 -E nodiscard /dev/nvme0n1
mount /dev/nvme0n1 /mnt
cp /bin/fio /bin/e2fsck /mnt
umount /mnt
echo 3 >/proc/sys/vm/drop_caches
mount /dev/nvme0n1 /mnt
md5sum /mnt/e2fsck
umount /mnt
e2fsck -fn /dev/nvme0n1
"""
FIO = (
    "fio --name=job --filename=/dev/nvme0n1 --direct=1 --thread "
    "--output-format=json --percentile_list=50"
)


def fio_reports(run):
    starts = [found.start() for found in re.finditer("^{", run.output, re.M)]
    decode = json.JSONDecoder().raw_decode
    return [decode(run.output, at)[0]["jobs"] for at in starts]


def check_fio_verified(run):
    """It wrote eight blocks to flash, and read them back."""
    [[job]] = fio_reports(run)
    assert job["error"] == 0
    assert job["write"]["total_ios"] == job["read"]["total_ios"] == 8
    assert job["write"]["clat_ns"]["min"] > 750_000


def copied_intact(run, isa="x86"):
    file = default_tools(ISAS[isa]) / "bin/e2fsck"
    digest = hashlib.md5(file.read_bytes())
    return f"{digest.hexdigest()}  /mnt/e2fsck" in run.output


def tracks_in(timeline):
    """By its name, the slices of each track of a timeline in JSON."""
    events = json.loads(timeline.read_text())["traceEvents"]
    return {
        named["args"]["name"]: [
            one
            for one in events
            if one["ph"] == "X" and one["tid"] == named["tid"]
        ]
        for named in events
        if named["name"] == "thread_name"
    }


def interrupts(run, kind, drive=0):
    """The counts, by CPU, of each I/O queue's interrupts."""
    pattern = rf"^ *\d+: ([\d ]+) {kind}.*nvme{drive}q[1-9]"
    rows = re.findall(pattern, run.output, re.M)
    return [list(map(int, row.split())) for row in rows]
