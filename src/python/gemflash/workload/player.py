"""Plays a workload on a drive."""

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..results.lengths import length_statistics
from ..support.amounts import whole_number
from ..support.errors import InputError
from ..support.files import Failures, check_outputs
from ..support.native import core
from ..support.progress import ageing_bar, progress_bar
from .jobs.job import Job
from .parts import Workload, inputs_of, parts_of
from .queues import Queue, describe_queues
from .traces.trace import Trace

# Python checks for Ctrl-C after this many events, which take about 50 ms.
_EVENTS_AT_A_TIME = 200_000
_GRACE_SECONDS = 0.25
_ABANDONED = (
    "Ctrl-C left requests or buffered writes unfinished, and the results "
    "leave them out"
)


def play(
    drive: Any,
    workload: Workload,
    *,
    seed: int = 1,
    requests: int | None = None,
    warmup: int | str | None = None,
    log: str | os.PathLike[str] | None = None,
    progress: bool = False,
    dry_run: bool = False,
    hasty: bool = False,
) -> dict[str, Any]:
    """Runs `workload` on a native drive; returns its part of the result.

    `requests` caps all the jobs together. `warmup`, a number of requests or
    a time such as "2s", comes first and is left out of the statistics. `log`
    names a CSV or .parquet file that gets a row for each request. A `dry_run`
    checks all this against the drive, and stops after the first requests.
    If `hasty`, Ctrl-C does not wait long for the work that is under way.
    """
    parts = parts_of(workload)
    cap = whole_number("requests", requests)
    check_outputs({"log": log}, inputs_of(parts), streams=["log"])
    warming = _warmup(warmup)
    for part in parts:
        if isinstance(part, Trace):
            part.scan(progress=progress)
    player = core.Player(drive)
    player.limit(cap)
    queues, warnings, replays = _add(player, parts, seed)
    if player.awaits_ageing():
        with ageing_bar(progress) as advance:
            player.age(seed, advance)
    player.start(cap, *warming)
    if dry_run:
        player.stop()
    failures = Failures()
    partial = None
    with failures.noted(), csv_path(log) as path:
        if path:
            player.log_to(path)
        expected = cap or _expected(parts)
        partial, abandoned = _run(player, expected, progress, hasty=hasty)
        if abandoned:
            warnings.append(_ABANDONED)
        else:
            player.settle()
        if player.warming_up() and not (partial or dry_run):
            raise InputError(
                f"warmup: the workload ended within the warm-up of {warmup}; "
                "shorten the warm-up, or loop the workload"
            )
        player.close_log()
    if partial is None:
        failures.report()
    document = describe_queues(queues, player.jobs())
    if replays:
        document["trace"] = replays[0]
    if len(replays) > 1:
        document["traces"] = replays
    document |= {
        "workload": {
            "parts": [part.to_dict() for part in parts],
            "requests": cap or None,
            "warmup": warmup,
        },
        "request_length": length_statistics(player.lengths()),
        "partial": partial,
        "warnings": list(dict.fromkeys(warnings + document["warnings"])),
    }
    failures.report(document)
    return document


def _add(
    player: Any, parts: list[Job | Trace], seed: int
) -> tuple[list[Queue], list[str], list[dict[str, Any]]]:
    queues: list[Queue] = []
    warnings: list[str] = []
    replays = []
    group = 0
    for part in parts:
        warnings += part.notes
        if isinstance(part, Job):
            with part.blamed():
                player.add_job(part.settings, seed)
            group += part["stonewall"] == "true"
            names = [f"{part.name}.{copy}" for copy in range(part.copies)]
            for name in names if part.copies > 1 else [part.name]:
                queues.append(Queue(name, group, part.paced))
        else:
            from .traces.replay import Replay

            if (count := part.scan().totals.for_zones) and not player.zoned():
                raise InputError(
                    f"{part.name}: {count:,} of its requests are for zones, "
                    "and the drive has none; set ftl.mapping to zoned"
                )
            replay = Replay(part, player.capacity_sectors())
            player.add_list(
                replay.next_batch,
                replay.depth or part.max_depth or 0,
                part.requests or 0,
                part.stonewall,
                replay.sectors_written,
                slips=bool(part.max_depth) and not replay.depth,
                keeps_tenants=replay.keeps_jobs and len(parts) == 1,
            )
            if player.awaits_ageing():
                player.rehearse_list(*replay.rehearsal())
            group += part.stonewall
            timed = not (replay.depth or part.max_depth)
            queues.append(Queue(part.name, group, timed, open_loop=timed))
            warnings += replay.warnings
            replays.append(replay.description)
    return queues, warnings, replays


def _warmup(warmup: int | str | None) -> tuple[int, str]:
    text = str(warmup or 0).strip()
    return (int(text), "0") if re.fullmatch(r"\d{1,18}", text) else (0, text)


def _expected(parts: list[Job | Trace]) -> int | None:
    counts = [
        int(float(part["requests"]))
        if isinstance(part, Job)
        else part.requests or part.scan().totals.requests * part.loops
        for part in parts
    ]
    return sum(counts) if all(counts) else None


def _run(
    player: Any, expected: int | None, progress: bool, *, hasty: bool
) -> tuple[bool, bool]:
    """Returns whether Ctrl-C came, and whether work was left unfinished."""
    bar = None
    deadline = None
    abandoned = False
    with _interruptions() as interrupted:
        while not abandoned and (
            player.run(_EVENTS_AT_A_TIME)
            or (hasty and player.wind_down(_EVENTS_AT_A_TIME))
        ):
            if interrupted.is_set():
                player.stop()
                deadline = deadline or time.monotonic() + _GRACE_SECONDS
                abandoned = hasty and time.monotonic() > deadline
            if progress and sys.stderr.isatty():
                if bar is None:
                    bar = progress_bar(expected, " requests", shown=True)
                bar.update(player.submitted() - bar.n)
    if bar is not None:
        bar.close()
    return interrupted.is_set(), abandoned


@contextmanager
def _interruptions(*, raising: bool = False) -> Iterator[threading.Event]:
    """Gives an event that the first Ctrl-C sets, so a run can end cleanly.

    A second Ctrl-C raises KeyboardInterrupt as usual, and so does the first if
    `raising`. A handler that is not Python's own is left in place.
    """
    interrupted = threading.Event()
    usual = signal.default_int_handler
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not usual
    ):
        yield interrupted
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)
        if raising:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def whole_runs_only() -> Iterator[None]:
    """Within this, Ctrl-C raises KeyboardInterrupt even during a run."""
    with _interruptions(raising=True):
        yield


@contextmanager
def csv_path(log: str | os.PathLike[str] | None) -> Iterator[bytes | None]:
    if log is None:
        yield None
    else:
        from .request_log import csv_for

        with csv_for(Path(log)) as path:
            yield os.fsencode(path)
