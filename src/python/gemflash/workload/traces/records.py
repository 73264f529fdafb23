"""Requests as every reader hands them over."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# As Op in request.hh.
OPS = (
    *("read", "write", "trim", "flush", "zone_append", "zone_reset"),
    *("zone_finish", "zone_open", "zone_close", "zone_offline"),
)
READ, WRITE, TRIM, FLUSH, APPEND = range(5)
PASSED_THROUGH = len(OPS)
SECTOR = 512
SECOND = 10**12
DAY = 86400 * SECOND
LARGEST_TRANSFER = 2**30
LAST_ADDRESS = 2**62

# The layout of Record in record.hh. A time is split into ns and ps, since 64
# bits cannot hold a date in picoseconds.
RECORD = np.dtype(
    [
        ("ns", "u8"),
        ("offset", "u8"),
        ("bytes", "u8"),
        ("device", "u4"),
        ("ps", "u2"),
        ("op", "u1"),
        ("fua", "u1"),
        ("handle", "u2"),
    ],
    align=True,
)
Records: TypeAlias = NDArray[np.void]


@dataclass
class Reading:
    """What a reader has found out, complete once its last batch is taken."""

    format: str = ""
    time_unit: str | None = None
    address_unit: str = "bytes"
    size_unit: str = "bytes"
    # Which of a request's several blktrace events stands for it.
    action: str | None = None
    # The value of a numeric flag that means a read.
    read_flag: int | None = None
    # Why the times cannot be used, although there are some.
    time_doubt: str | None = None
    # Times count from the start of a run, not from some other clock's zero.
    from_zero: bool = False
    # The devices are the jobs of a request log, which share one drive.
    lists_jobs: bool = False
    devices: list[str] = field(default_factory=lambda: [""])
    skipped_lines: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass
class Batch:
    records: Records
    # Drop the earlier batches: a blktrace action that is preferred to theirs
    # has turned up.
    afresh: bool = False
    # The first of a file, so its times need not follow the batch before.
    opens_file: bool = False


Batches: TypeAlias = Iterator[Batch]


def time_of(record: Any) -> int:
    return int(record["ns"]) * 1000 + int(record["ps"])


def time_range(records: Records) -> tuple[int, int]:
    """The earliest and latest times, in picoseconds."""
    ns, ps = records["ns"], records["ps"]
    first, last = ns.min(), ns.max()
    return (
        int(first) * 1000 + int(ps[ns == first].min()),
        int(last) * 1000 + int(ps[ns == last].max()),
    )


def steps(records: Records, previous: int) -> NDArray[np.float64]:
    """Picoseconds since the record before; exact up to two hours."""
    ns = np.diff(records["ns"].view("i8"), prepend=np.int64(0))
    ps = np.diff(records["ps"].astype("i2"), prepend=np.int16(0))
    gaps: NDArray[np.float64] = ns * 1000.0 + ps
    gaps[0] = time_of(records[0]) - previous
    return gaps
