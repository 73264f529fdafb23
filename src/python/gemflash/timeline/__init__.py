"""A Perfetto trace of what each channel and die did in a window of time."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..nand.trace import BusTrace
from ..support.errors import InputError
from ..support.files import Failures, replacing
from ..support.native import core
from .formats import write_json, write_protobuf
from .slices import Operation, Request, Track, host_tracks, tracks_of

DEFAULT_LENGTH = "20ms"
_PS_PER_MS = 1e9


class Timeline:
    """A file to write, and the window that it covers, by the drive's clock."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        start: str | None,
        length: str | None,
    ) -> None:
        self._path = Path(path)
        self._start = core.duration(
            "timeline_start",
            "0" if start is None else str(start),
            "0s..8000000s",
        )
        self._end = self._start + core.duration(
            "timeline_length",
            DEFAULT_LENGTH if length is None else str(length),
            "1ns..8000000s",
        )
        self.warnings: list[str] = []

    @contextmanager
    def recording(
        self,
        drive: Any,
        bus_trace: str | os.PathLike[str] | None,
        failures: Failures | None = None,
        *,
        independent_planes: bool,
    ) -> Iterator[None]:
        """Surrounds a native drive's run, its finish() included.

        `failures`, if given, takes note of a timeline that cannot be written.
        """
        with tempfile.TemporaryDirectory(prefix="gemflash-") as scratch:
            cycles = bus_trace or Path(scratch, "bus.csv")
            recorder = drive.record(
                os.fsencode(cycles), self._start, self._end
            )
            yield
            operations = [Operation(*row) for row in recorder.operations()]
            tracks = tracks_of(
                operations,
                BusTrace(cycles),
                recorder.start,
                recorder.end,
                independent_planes=independent_planes,
            )
        self._write(tracks, failures)
        self.warnings = list(self._cuts(recorder, operations))

    @contextmanager
    def recording_in_gem5(
        self, failures: Failures, *, independent_planes: bool
    ) -> Iterator[dict[str, Any]]:
        """Surrounds a run in gem5, and gives the `timeline` of its plan.

        There, the window's times count from the first request.
        """
        with tempfile.TemporaryDirectory(prefix="gemflash-") as scratch:
            yield {
                **{"cycles": str(cycles := Path(scratch, "bus.csv"))},
                **{"rest": str(rest := Path(scratch, "window.json"))},
                **{"start": self._start, "length": self._end - self._start},
            }
            origin, start, end, left_out, rows, requests = json.loads(
                rest.read_text()
            )
            if not cycles.exists():
                self._write([], failures)
                self.warnings = ["the timeline is empty: there was no request"]
                return
            operations = [Operation(*row) for row in rows]
            flash = tracks_of(
                *(operations, BusTrace(cycles), start, end),
                independent_planes=independent_planes,
            )
        host = host_tracks([Request(*row) for row in requests], start, end)
        self._write([*host, *flash], failures)
        window = SimpleNamespace(start=start, end=end, left_out=left_out)
        self.warnings = list(self._cuts(window, operations, origin))

    def _write(
        self, tracks: Iterable[Track], failures: Failures | None
    ) -> None:
        is_json = self._path.suffix.lower() == ".json"
        with (
            failures.noted() if failures else nullcontext(),
            replacing(self._path) as partial,
            partial.open("wb") as file,
        ):
            (write_json if is_json else write_protobuf)(tracks, file)

    def _cuts(
        self, window: Any, kept: list[Operation], origin: int = 0
    ) -> Iterator[str]:
        span = (
            f"{(window.start - origin) / _PS_PER_MS:,.9g} to "
            f"{(window.end - origin) / _PS_PER_MS:,.9g} ms"
        )
        cut = window.left_out + sum(
            one.start < window.start or one.end > window.end for one in kept
        )
        remedy = "--timeline-start and --timeline-length choose the window"
        if window.end - origin < self._end:
            remedy = "it stops early, as it would have grown too large"
        if all(one.end <= window.start for one in kept):
            yield (
                f"the timeline is empty, as the flash was idle from {span}; "
                + remedy
            )
        elif cut:
            yield (
                f"the timeline covers {span}, which cuts or leaves out "
                f"{cut:,} of {window.left_out + len(kept):,} flash "
                f"operations; {remedy}"
            )


def timeline_for(
    path: str | os.PathLike[str] | None, start: str | None, length: str | None
) -> Timeline:
    """For a caller that was given any of the three."""
    if path is None:
        raise InputError(
            "timeline: a window is given, but no file; name one with "
            "--timeline"
        )
    return Timeline(path, start, length)
