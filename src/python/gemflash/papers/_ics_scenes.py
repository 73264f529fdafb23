"""The scenes of the ICS paper's figures 2 and 3, rebuilt from its text.

One channel has three ways of two dies. Programs are under way when a 16 KiB
read of way 1, die 1 starts its transfer, at about 763 us. The program of way
0, die 0 ends in the middle of that transfer, and the read R3 waits for that
die. As in the paper, every scheme meets the same scene.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

from ..nand.trace import BusTrace, Row
from ._setup import drive

_PAGE = 16384
# The fill and the writes visit the dies in one order: way by way, die 0 first.
_WORD_LINE = 3 * _PAGE
_SCENE = {
    "geometry.channels": 1,
    "geometry.ways": 3,
    "geometry.dies": 2,
    "geometry.planes": 1,
    "geometry.blocks": 64,
    "ftl.over_provisioning": 0.28,
    # One round of polls falls within the transfer.
    "channel.poll_interval": "15us",
}
_STATUS_ENHANCED = 0x78

Request = tuple[float, str, int, int]


class Scene(NamedTuple):
    status_reads: int
    """From the start of the transfer to the transaction after it."""
    delay_ps: int
    """What the status reads that follow the transfer take."""
    sneaked_commands: int


def _read(at_us: float, way: int, die: int, size: int) -> Request:
    return at_us / 1e6, "read", (3 * die + way) * _WORD_LINE, size


def play(scheme: str, *, with_r3: bool = True) -> Scene:
    requests: list[Request] = [
        *((0, "write", (100 + n) * _WORD_LINE, _WORD_LINE) for n in range(4)),
        _read(683, 1, 1, _PAGE),
        *[_read(700, 0, 0, _PAGE)] * with_r3,
    ]
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "bus.csv")
        settings = {**_SCENE, "channel.status": scheme}
        drive("ics", settings).run(requests, bus_trace=trace)
        return _count([row for row in BusTrace(trace) if row.kind != "busy"])


def _count(rows: list[Row]) -> Scene:
    bursts = [
        i
        for i, row in enumerate(rows)
        if (row.kind, row.way, row.die) == ("dout", 1, 1)
    ]
    during = rows[bursts[0] : bursts[-1]]
    # A status read is five rows: 78h, three address cycles and the byte.
    after = rows[bursts[-1] + 1 :]
    polls = 0
    while (
        5 * polls < len(after)
        and after[5 * polls].value == _STATUS_ENHANCED
        and (polls == 0 or after[5 * polls].start == after[5 * polls - 1].end)
    ):
        polls += 1
    return Scene(
        status_reads=polls + sum(row.kind == "status" for row in during),
        delay_ps=polls and after[5 * polls - 1].end - after[0].start,
        sneaked_commands=sum(
            (row.kind, row.value) == ("cmd", 0) for row in during
        ),
    )
