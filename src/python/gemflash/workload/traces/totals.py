"""What a trace amounts to, and what is suspicious about its times."""

from dataclasses import dataclass
from typing import Any

from ...results.lengths import length_statistics
from .records import (
    APPEND,
    DAY,
    FLUSH,
    PASSED_THROUGH,
    READ,
    SECOND,
    TRIM,
    WRITE,
)

# A mean rate outside these bounds suggests that a unit is wrong.
_PLAUSIBLE_IOPS = (0.005, 10e6)
_PLAUSIBLE_BYTES_PER_SECOND = 100e9
_ENOUGH_TO_JUDGE = 50
_ENOUGH_TO_SEE_ORDER = 4


@dataclass
class Totals:
    """As TraceTotals in trace_totals.hh, which gathers them."""

    counts: list[int]
    bytes: list[int]
    lengths: dict[int, int]
    # For each device: its number of requests, and the end of its highest one.
    devices: list[tuple[int, int]]
    end_address: int
    sequential: int
    unaligned: int
    zero_length: int
    fua: int
    placed: int
    first: int
    last: int
    longest_gap: int
    longest_step_back: int
    out_of_order: int
    simultaneous: int

    @property
    def requests(self) -> int:
        return sum(self.counts[:PASSED_THROUGH])

    @property
    def bytes_written(self) -> int:
        return self.bytes[WRITE] + self.bytes[APPEND]

    @property
    def for_zones(self) -> int:
        """The requests that only a zoned drive takes."""
        return sum(self.counts[APPEND:PASSED_THROUGH])

    @property
    def seconds(self) -> float:
        return (self.last - self.first) / SECOND

    def describe(self, *, timed: bool) -> dict[str, Any]:
        seconds = self.seconds if timed else None
        return {
            "requests": self.requests,
            "reads": self.counts[READ],
            "writes": self.counts[WRITE] + self.counts[APPEND],
            "trims": self.counts[TRIM],
            "flushes": self.counts[FLUSH],
            "bytes_read": self.bytes[READ],
            "bytes_written": self.bytes_written,
            "bytes_trimmed": self.bytes[TRIM],
            "end_address": self.end_address,
            "seconds": seconds,
            "iops": self.requests / seconds if seconds else None,
            "request_length": length_statistics(self.lengths),
            "sequential": self.sequential,
            "unaligned": self.unaligned,
            "zero_length": self.zero_length,
            "fua": self.fua,
            "zone_commands": self.for_zones,
            "placed": self.placed,
            "out_of_order": self.out_of_order,
            "passed_through": self.counts[PASSED_THROUGH],
        }

    def doubts_about_times(self) -> list[str]:
        doubts = []
        gap, back = self.longest_gap / SECOND, self.longest_step_back / SECOND
        judged = self.requests >= _ENOUGH_TO_JUDGE
        if self.longest_gap > DAY or (
            judged and gap > max(60, 0.9 * self.seconds)
        ):
            doubts.append(
                f"the clock jumps forward by {gap:,.0f} s, which is replayed "
                "as idle time and lowers the mean rates"
            )
        if back > 10:
            doubts.append(
                f"the clock jumps back by {back:,.0f} s; requests are put in "
                "order of time, which interleaves those before and after"
            )
        wanders = 3 * self.out_of_order > self.requests >= _ENOUGH_TO_SEE_ORDER
        if wanders and 3 * back > self.seconds:
            doubts.append(
                "its times go up and down, and may be latencies or gaps; if "
                "they are no clock, name another with --columns"
            )
        if not judged:
            return doubts
        if self.simultaneous > 0.9 * self.requests:
            doubts.append(
                "the clock is so coarse that most requests share their time "
                "and arrive in bursts; --iodepth replays at a fixed depth"
            )
        moved = self.bytes[READ] + self.bytes_written
        slowest, fastest = _PLAUSIBLE_IOPS
        if self.seconds and not (
            slowest < self.requests / self.seconds < fastest
            and moved / self.seconds < _PLAUSIBLE_BYTES_PER_SECOND
        ):
            doubts.append(
                f"{self.requests / self.seconds:,.4g} requests and "
                f"{moved / self.seconds / 1e6:,.4g} MB a second is an "
                "implausible rate; check --time-unit and --address-unit"
            )
        return doubts
