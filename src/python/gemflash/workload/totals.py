"""What a trace amounts to, gathered a batch at a time."""

from collections import Counter
from typing import Any

import numpy as np

from .lengths import length_statistics
from .records import (
    DAY,
    FLUSH,
    PASSED_THROUGH,
    READ,
    SECOND,
    SECTOR,
    TRIM,
    WRITE,
    Batch,
    Records,
    steps,
    time_of,
    time_range,
)

# No drive or array of today sustains more, and no traced one idles so.
_PLAUSIBLE_IOPS = (0.005, 10e6)
_PLAUSIBLE_BYTES_PER_SECOND = 100e9
_ENOUGH_TO_JUDGE = 50


class Totals:
    def __init__(self) -> None:
        self.counts = [0] * 4
        self.bytes = [0] * 4
        self.oddities: Counter[str] = Counter()
        self.lengths: Counter[int] = Counter()
        self.end_address = 0
        # By device: requests, and the end of the furthest one.
        self.device_requests = np.zeros(0, "i8")
        self.device_ends = np.zeros(0, "u8")
        self.first = 2**80
        self.last = 0
        self.longest_gap = 0.0
        self.longest_step_back = 0.0
        self._previous: int | None = None
        self._previous_end = -1

    @property
    def requests(self) -> int:
        return sum(self.counts)

    @property
    def seconds(self) -> float:
        return (self.last - self.first) / SECOND

    def set_aside(self, records: Records) -> Records:
        """Counts the commands that move no data, and returns the others."""
        passed = records["op"] == PASSED_THROUGH
        if not passed.any():
            return records
        self._count("passed_through", passed)
        self._span(records[passed])
        requests: Records = records[~passed]
        return requests

    def _span(self, records: Records) -> None:
        first, last = time_range(records)
        self.first, self.last = min(self.first, first), max(self.last, last)

    def add(self, batch: Batch) -> None:
        records = batch.records
        op, offset, size = (
            np.ascontiguousarray(records[name])
            for name in ("op", "offset", "bytes")
        )
        end = offset + size
        for kind in (READ, WRITE, TRIM, FLUSH):
            chosen = op == kind
            self.counts[kind] += int(np.count_nonzero(chosen))
            # Trims are large enough to overflow an integer sum.
            self.bytes[kind] += int(np.dot(size.astype("f8"), chosen))
        moves = op <= WRITE
        self.end_address = max(self.end_address, int((end * moves).max()))
        lengths, counts = np.unique(size[moves], return_counts=True)
        self.lengths.update(
            dict(zip(lengths.tolist(), counts.tolist(), strict=True))
        )
        self._count("unaligned", (offset | size) & np.uint64(SECTOR - 1))
        self._count("zero_length", (size == 0) & (op != FLUSH))
        self._count("fua", records["fua"])
        self._count("sequential", (offset[1:] == end[:-1]) & moves[1:])
        self._count("sequential", int(offset[0]) == self._previous_end)
        self._previous_end = int(end[-1])
        self._add_devices(records["device"].astype("i8"), end)
        self._add_times(batch)

    def _count(self, oddity: str, cases: Any) -> None:
        self.oddities[oddity] += int(np.count_nonzero(cases))

    def _add_devices(self, devices: Any, ends: Any) -> None:
        counts = np.bincount(devices, minlength=len(self.device_ends))
        if more := len(counts) - len(self.device_ends):
            self.device_requests = np.pad(self.device_requests, (0, more))
            self.device_ends = np.pad(self.device_ends, (0, more))
        self.device_requests += counts
        np.maximum.at(self.device_ends, devices, ends)

    def _add_times(self, batch: Batch) -> None:
        records = batch.records
        self._span(records)
        if self._previous is None or batch.opens_file:
            self._previous = time_of(records[0])
        gaps = steps(records, self._previous)
        self._previous = time_of(records[-1])
        self._count("out_of_order", gaps < 0)
        self._count("simultaneous", gaps == 0)
        self.longest_gap = max(self.longest_gap, gaps.max())
        self.longest_step_back = max(self.longest_step_back, -gaps.min())

    def describe(self, *, timed: bool) -> dict[str, Any]:
        seconds = self.seconds if timed else None
        return {
            "requests": self.requests,
            "reads": self.counts[READ],
            "writes": self.counts[WRITE],
            "trims": self.counts[TRIM],
            "flushes": self.counts[FLUSH],
            "bytes_read": self.bytes[READ],
            "bytes_written": self.bytes[WRITE],
            "bytes_trimmed": self.bytes[TRIM],
            "end_address": self.end_address,
            "seconds": seconds,
            "iops": self.requests / seconds if seconds else None,
            "request_length": length_statistics(self.lengths),
        } | {
            name: self.oddities[name]
            for name in (
                "sequential",
                "unaligned",
                "zero_length",
                "fua",
                "out_of_order",
                "passed_through",
            )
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
        if not judged:
            return doubts
        if self.oddities["simultaneous"] > 0.9 * self.requests:
            doubts.append(
                "the clock is so coarse that most requests share their time "
                "and arrive in bursts; --iodepth replays at a fixed depth"
            )
        moved = self.bytes[READ] + self.bytes[WRITE]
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
