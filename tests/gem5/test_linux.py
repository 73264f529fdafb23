"""Linux's own nvme driver on the drive. A boot is costly, so each does much."""

import hashlib
import json
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from gemflash.guest.kernel import default_kernel
from gemflash.guest.tools import default_tools
from gemflash.launch.linux import doubts
from gemflash.paths import CONFIGS

# 12 MiB of flash, all in use from the start, so that writes need collection.
TINY = [
    "--drive=reference",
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


@pytest.fixture(scope="module")
def boot(needs_gem5, gemflash, tmp_path_factory):
    def run(command, *options, status=0):
        folder = tmp_path_factory.mktemp("m5out")
        done = gemflash(
            *("linux", "--json", "--verify", "--outdir", folder, *options),
            *("--", command),
        )
        assert done.returncode == status, done.stderr
        assert doubts(folder) == []
        output = folder / "guest.out"
        return SimpleNamespace(
            folder=folder,
            stderr=done.stderr,
            output=output.read_text() if output.exists() else "",
            result=json.loads(done.stdout) if done.stdout else None,
        )

    return run


def fio_reports(run):
    starts = [found.start() for found in re.finditer("^{", run.output, re.M)]
    decode = json.JSONDecoder().raw_decode
    return [decode(run.output, at)[0]["jobs"] for at in starts]


def interrupts(run, kind):
    """The counts, by CPU, of each I/O queue's interrupts."""
    pattern = rf"^ *\d+: ([\d ]+) {kind}.*nvme0q[1-9]"
    rows = re.findall(pattern, run.output, re.M)
    return [list(map(int, row.split())) for row in rows]


def copied_intact(run):
    digest = hashlib.md5((default_tools() / "bin/e2fsck").read_bytes())
    return f"{digest.hexdigest()}  /mnt/e2fsck" in run.output
