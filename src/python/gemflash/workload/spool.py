"""Holds a trace's records, on disk if many, and gives them back in order."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import RunError
from .records import RECORD, Records, steps, time_range

_IN_MEMORY_BYTES = 32 << 20


class _Run(NamedTuple):
    earliest: int
    position: int
    length: int


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._runs: list[_Run] = []
        self._length = 0
        self._latest = 0
        self._ordered = True

    def add(self, records: Records) -> None:
        if not len(records):
            return
        earliest, latest = time_range(records)
        self._ordered &= bool(steps(records, self._latest).min() >= 0)
        self._latest = latest
        self._runs.append(_Run(earliest, self._length, len(records)))
        self._length += len(records)
        try:
            self._file.write(records.tobytes())
        except OSError as error:
            raise RunError(
                f"cannot keep the trace in {tempfile.gettempdir()} "
                f"({error.strerror}); it takes {RECORD.itemsize} bytes a "
                "request, so set TMPDIR to a folder with room"
            ) from None

    def _read(self, run: _Run) -> Records:
        with self._lock:
            self._file.seek(run.position * RECORD.itemsize)
            data = self._file.read(run.length * RECORD.itemsize)
        return np.frombuffer(data, RECORD)

    def in_order(self) -> Iterator[Records]:
        """By time, and then as recorded. Only runs that overlap are held."""
        if self._ordered:
            yield from map(self._read, self._runs)
            return
        runs = sorted(self._runs)
        held: list[Records] = []
        places = []
        left = 0
        for run, following in zip(runs, [*runs[1:], None], strict=True):
            held.append(self._read(run))
            places.append(np.arange(run.position, run.position + run.length))
            # Sorting only as the pile doubles keeps a shuffled file n log n.
            if following and sum(map(len, held)) < 2 * left:
                continue
            records, place = np.concatenate(held), np.concatenate(places)
            order = np.lexsort((place, records["ps"], records["ns"]))
            records, place = records[order], place[order]
            ready = len(records)
            if following:
                bound = np.uint64(following.earliest // 1000)
                ready = int(np.searchsorted(records["ns"], bound))
            if ready:
                yield records[:ready]
            held, places = [records[ready:]], [place[ready:]]
            left = len(records) - ready
