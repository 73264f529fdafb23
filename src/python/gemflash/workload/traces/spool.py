"""Holds a trace's records, on disk if many, and gives them back in order."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from ...support.errors import RunError
from ...support.native import core
from .records import RECORD, Records, time_of, time_range

_IN_MEMORY = (32 << 20) // RECORD.itemsize


class _Run(NamedTuple):
    """A batch of records: its earliest time, and its place in the spool."""

    earliest: int
    position: int
    length: int


class Spool:
    def __init__(self, in_memory: int = _IN_MEMORY) -> None:
        # The operating system allocates only the part that is written.
        self._memory = np.empty(in_memory, RECORD)
        # Holds the batches that do not fit in memory, each at its own
        # position.
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._runs: list[_Run] = []
        self._length = 0
        self._latest = 0
        self._ordered = True

    def add(self, records: Records) -> None:
        if not len(records):
            return
        data = records.view("u1")
        ordered = core.in_order(data)
        earliest = time_of(records[0]) if ordered else time_range(records)[0]
        self._ordered &= ordered and earliest >= self._latest
        self._latest = time_of(records[-1])
        start, self._length = self._length, self._length + len(records)
        self._runs.append(_Run(earliest, start, len(records)))
        if self._length <= len(self._memory):
            self._memory[start : self._length].view("u1")[:] = data
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(start * RECORD.itemsize)
            self._file.write(data.data)
            self._file.flush()
        except OSError as error:
            raise RunError(
                f"cannot keep the trace in {tempfile.gettempdir()} "
                f"({error.strerror}); it takes {RECORD.itemsize} bytes a "
                "request, so set TMPDIR to a folder with room"
            ) from None

    def _read(self, run: _Run) -> Records:
        end = run.position + run.length
        if end <= len(self._memory) or self._file is None:
            return self._memory[run.position : end]
        with self._lock:
            self._file.seek(run.position * RECORD.itemsize)
            data = self._file.read(run.length * RECORD.itemsize)
        return np.frombuffer(data, RECORD)

    def in_order(self) -> Iterator[Records]:
        """The records by time, and in the order read where times are equal.

        Only batches whose times overlap are in memory together.
        """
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
            # Sort only when the number held has doubled, so that even a
            # shuffled file takes n log n.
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
