"""What the tests of `gemflash linux` share."""

import re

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


def interrupts(run, kind, drive=0):
    """The counts, by CPU, of each I/O queue's interrupts."""
    pattern = rf"^ *\d+: ([\d ]+) {kind}.*nvme{drive}q[1-9]"
    rows = re.findall(pattern, run.output, re.M)
    return [list(map(int, row.split())) for row in rows]
