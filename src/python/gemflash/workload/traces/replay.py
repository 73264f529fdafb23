"""Fits a trace's records to a drive and to the simulated clock."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...support.errors import InputError
from ...support.native import core
from ...support.sizes import PS_PER_S
from .records import DAY, SECTOR, steps, time_of
from .trace import Trace

# What next_batch() gives, as TimedCommand in source.hh.
COMMAND = np.dtype(
    [
        ("time", "u8"),
        ("op", "u1"),
        ("fua", "u1"),
        ("first", "u8"),
        ("sectors", "u8"),
    ],
    align=True,
)
# Devices start at multiples of this, so their requests keep their alignment.
_DEVICE_ALIGNMENT = 1 << 20
# The model's clock, in picoseconds, ends at 200 days.
_LONGEST_REPLAY = 190 * DAY


def _size(count: int) -> str:
    return f"{count / 2**30:,.6g} GiB"


class Replay:
    def __init__(self, trace: Trace, capacity_sectors: int) -> None:
        self._trace = trace
        self._scan = scan = trace.scan()
        self._capacity = capacity_sectors
        if scan.reading.time_doubt and not trace.iodepth:
            raise InputError(f"{trace.name}: {scan.reading.time_doubt}")
        # 0 replays at the recorded times. fio plays an untimed log at 1.
        self.depth = trace.iodepth or (
            0 if scan.timed else trace.max_depth or 1
        )
        # At a fixed depth, a doubt about the times does not matter.
        ignored = f"{trace.name}: {scan.reading.time_doubt}"
        self.warnings = [one for one in scan.warnings if one != ignored]
        self.description: dict[str, Any] = scan.describe() | {
            "replay": f"depth {self.depth}" if self.depth else "timed",
            "speed": None if self.depth else trace.speed,
            "loops": trace.loops,
            "wrapped": 0,
        }
        if trace.max_depth and not self.depth:
            self.description["replay"] += (
                f", at most {trace.max_depth} at once"
            )
        if not (scan.timed or trace.iodepth or trace.max_depth):
            if trace.speed != 1:
                raise InputError(
                    f"{trace.name}: it has no times for --speed to scale; "
                    "use --iodepth"
                )
            self.warnings.append(
                f"{trace.name}: it has no times, so it is replayed at depth "
                "1; --iodepth sets another"
            )
        self._fitter = core.Fitter(
            capacity_sectors,
            self._lay_out(),
            0 if self.depth else trace.speed,
            self._fit_clock(),
            _LONGEST_REPLAY,
        )
        self.keeps_jobs = scan.reading.lists_jobs
        if self.keeps_jobs:
            self._fitter.tenants = [
                int(name) if re.fullmatch("[0-9]{1,4}", name) else 0
                for name in scan.reading.devices
            ]
        self.sectors_written = scan.totals.bytes_written / SECTOR
        self._batches = self._commands()

    def next_batch(self) -> bytes:
        return next(self._batches, b"")

    def rehearsal(self) -> tuple[int, Callable[[], bytes] | None, bool, float]:
        """For ageing: its sectors, endless batches, if it writes, its rate."""

        def passes() -> Iterator[bytes]:
            while True:
                yield from Replay(self._trace, self._capacity)._commands()

        totals = self._scan.totals
        writes = self.sectors_written > 0
        span = (totals.last - totals.first) / self._trace.speed / PS_PER_S
        rate = totals.requests / span if span and not self.depth else 0
        again = passes().__next__ if writes else None
        return self._end_sector, again, writes, rate

    def _lay_out(self) -> list[int]:
        """Puts the devices side by side; returns each one's first sector."""
        trace, totals = self._trace, self._scan.totals
        starts = [0] * len(totals.devices)
        devices = self.description["devices"]
        end = 0
        # A request log's jobs are described as one device, and all start at 0.
        for index, device in zip(self._scan.devices(), devices, strict=False):
            start = -(-end // _DEVICE_ALIGNMENT) * _DEVICE_ALIGNMENT
            device["start_address"] = start
            starts[index] = start // SECTOR % self._capacity
            end = start + device["end_address"]
        several = len(devices) > 1
        self.description["device_layout"] = (
            "side by side"
            if several
            else "single"
            if trace.device is None
            else "selected"
        )
        self._end_sector = min(-(-end // SECTOR), self._capacity)
        capacity = self._capacity * SECTOR
        if end > capacity and not trace.wrap:
            what = f"its {len(devices)} devices, side by side, reach"
            raise InputError(
                f"{trace.name}: {what if several else 'it reaches'} "
                f"{_size(end)}, past the drive's end at {_size(capacity)}; "
                "fold the addresses with --wrap, "
                + "pick one device with --device, "
                * several
                + "or use a larger drive, with geometry.blocks set "
                f"{-(-end // capacity)} times as high"
            )
        if max(totals.lengths, default=0) > capacity - SECTOR * bool(
            totals.unaligned and trace.wrap
        ):
            raise InputError(
                f"{trace.name}: a request is larger than the whole drive; "
                "use a larger drive"
            )
        return starts

    def _fit_clock(self) -> float:
        """The longest idle time that the replay keeps, in picoseconds."""
        totals, trace = self._scan.totals, self._trace
        span = (totals.last - totals.first) / trace.speed
        if self.depth or span < _LONGEST_REPLAY:
            return _LONGEST_REPLAY
        self.warnings.append(
            f"{trace.name}: it spans {span / DAY:,.0f} days and the clock "
            "only 200, so idle times are cut to one day"
        )
        return DAY

    def _commands(self) -> Iterator[bytes]:
        scan = self._scan
        assert scan.spool
        totals = scan.totals
        keeps_start = scan.reading.from_zero and totals.first < DAY
        previous = 0 if keeps_start else totals.first
        for _ in range(self._trace.loops):
            for records in scan.spool.in_order():
                gap = steps(records[:1], previous)[0]
                commands = self._fitter.fit(records.view("u1"), gap)
                if commands is None:
                    raise InputError(
                        f"{self._trace.name}: the replay would outlast the "
                        "clock's 200 days; check --time-unit, or use --speed "
                        "or --iodepth"
                    )
                previous = time_of(records[-1])
                self.description["wrapped"] = self._fitter.wrapped
                yield commands
            # The next pass follows after the mean gap.
            span = totals.last - totals.first
            previous = totals.first - span // max(totals.requests - 1, 1)
