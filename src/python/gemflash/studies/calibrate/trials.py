"""Runs points on the model, side by side, and none of them twice."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from ...drive import Drive
from ...results.result import Result
from ...support.errors import InputError
from ...support.steps import job_count
from ...workload import Job
from .knobs import amount
from .point import Point
from .search import Changes, Figures

# A trial of larger requests than this makes fewer, to move the same bytes.
_SMALL_REQUEST = 16 << 10
# A trial at a greater depth than this makes more requests, as a deep queue
# takes longer to settle.
_SHALLOW_QUEUE = 100
# Settings that affect only reads or only writes. Changing one does not repeat
# the trials of the other kind.
_ONLY_FOR = {
    "nand.t_prog": "write",
    "firmware.write_latency": "write",
    "firmware.write_interval": "write",
    "firmware.read_latency": "read",
    "buffer.staging_mb_per_s": "read",
    "buffer.read_staging": "read",
}


@contextmanager
def threads() -> Iterator[Executor]:
    """The model runs without Python's lock, so threads use every core."""
    pool = ThreadPoolExecutor(job_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Trials:
    """`requests` is the length of a run of small requests at a low depth."""

    def __init__(
        self, build: Callable[[Changes], Drive], requests: int, pool: Executor
    ) -> None:
        self._build = build
        self._requests = requests
        self._pool = pool
        self.on_trial: Callable[[], object] = lambda: None
        self._sizes: dict[Point, float] = {}
        self._known: dict[object, dict[str, float]] = {}

    def __call__(self, changes: Changes, points: Sequence[Point]) -> Figures:
        self.on_trial()
        drive = self._build(changes)

        def figures(point: Point) -> dict[str, float]:
            key = point, *_bearing_on(point, changes).items()
            if key not in self._known:
                self._known[key] = point.figures_of(self._run(drive, point))
            return self._known[key]

        return list(self._pool.map(figures, points))

    def _run(self, drive: Drive, point: Point) -> Result:
        if point not in self._sizes:
            counts = _play(drive, point, 64).requests
            moved = counts.bytes_read + counts.bytes_written
            self._sizes[point] = max(512, moved / counts.completed)
        size = self._sizes[point]
        requests = (
            self._requests
            * min(1, _SMALL_REQUEST / size)
            * max(1, point.depth / _SHALLOW_QUEUE)
        )
        # Fill the write buffer first: a real measurement is too long to gain
        # from an empty one.
        buffer = amount("buffer.size", drive.settings["buffer.size"])
        warmup = 2 * buffer / size if point.does("write") else 0
        return _play(drive, point, math.ceil(requests), math.ceil(warmup))


def _bearing_on(point: Point, changes: Changes) -> Mapping[str, str]:
    return {
        key: value
        for key, value in changes.items()
        if key not in _ONLY_FOR or point.does(_ONLY_FOR[key])
    }


def _play(
    drive: Drive, point: Point, requests: int, warmup: int = 0
) -> Result:
    endless = [Job(**settings, requests=10**15) for settings in point.jobs]
    try:
        return drive.run(endless, requests=requests, warmup=warmup or None)
    except InputError as error:
        raise InputError(f"{point.place}: {error}") from None
