"""A drive to run workloads on, without gem5."""

import math
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .results.capacity import describe
from .results.result import Result
from .settings import config, shrinking
from .support.errors import InputError, RunError
from .support.files import PathLike, check_writable
from .support.native import core
from .support.progress import ageing_bar

if TYPE_CHECKING:
    from .timeline import Timeline
    from .workload import Workload

PRECONDITIONS = ("empty", "fill", "steady", "workload")
# A drive with fewer mapping units reaches its steady state in a second or two,
# so its image is not worth caching.
_LEAST_UNITS_TO_CACHE = 1 << 23


class Candidate(NamedTuple):
    """A group of blocks that could be collected."""

    valid: int
    """Mapping units that would have to move, out of `capacity`."""
    capacity: int
    erases: int
    age: int
    """Host units written to the drive since the group was filled."""


VictimPolicy = Callable[[Sequence[Candidate]], int]


class Drive:
    """Checked settings and a starting state. Every run starts afresh.

    `drive` is a preset's name or a TOML file. `image`, a file saved by an
    earlier run, replaces `precondition`. `victim_policy` replaces `ftl.gc`:
    given a domain's candidates, it returns the position of its choice.
    `shrink` gives about that many times less capacity, and the same behaviour.
    """

    # Here for a Drive that an earlier release pickled.
    _groups_left = math.inf

    def __init__(
        self,
        drive: config.DriveSource = None,
        settings: Mapping[str, object] | None = None,
        *,
        precondition: str = "fill",
        seed: int = 1,
        verify: bool = False,
        image: PathLike | None = None,
        victim_policy: VictimPolicy | None = None,
        shrink: float = 1,
    ) -> None:
        if precondition not in PRECONDITIONS:
            raise InputError(
                f"precondition: '{precondition}' is unknown; use one of "
                + ", ".join(PRECONDITIONS)
            )
        if not hasattr(seed, "__index__") or not 0 <= seed < 2**64:
            raise InputError(
                f"seed: cannot use {seed!r}; give a whole number from 0 to "
                "2^64 - 1"
            )
        self.settings = config.resolve(drive, settings)
        self.precondition = precondition
        self.seed = operator.index(seed)
        self.verify = verify
        self.image = None if image is None else os.fspath(image)
        self.victim_policy = victim_policy
        with self.settings.blamed():
            if shrink != 1:
                # Shrinking reads the settings, so they are checked first.
                core.Drive.facts(self.settings)
            self._groups_left = shrinking.shrink(self.settings, shrink)
            self.facts: dict[str, Any] = core.Drive.facts(
                self.settings, os.fsencode(self.image or "")
            )

    @property
    def capacity(self) -> int:
        """In bytes."""
        return int(self.facts["capacity_bytes"])

    def describe(self) -> dict[str, Any]:
        """Its settings, capacity, effective spare and ceilings."""
        return {"drive": config.nested(self.settings), **describe(self.facts)}

    def run(
        self,
        workload: "Workload",
        *,
        save_image: PathLike | None = None,
        bus_trace: PathLike | None = None,
        timeline: PathLike | None = None,
        timeline_start: str | None = None,
        timeline_length: str | None = None,
        **options: Any,
    ) -> Result:
        """Plays a Job, a Trace, a list of them, or a table of requests.

        `save_image` keeps the drive's state at the end, and `bus_trace`
        every bus cycle. `timeline` is a Perfetto trace of `timeline_length`
        (20ms) from `timeline_start` (0) on. For the other options see
        `workload.play`.
        """
        from .workload import play

        _check_outputs(
            workload,
            options.get("log"),
            save_image=save_image,
            bus_trace=bus_trace,
            timeline=timeline,
        )
        window = _timeline(timeline, timeline_start, timeline_length)
        native = self._build(options.get("progress", False))
        if bus_trace is not None:
            native.trace_bus_to(os.fsencode(bus_trace))
        # After Ctrl-C a run may abandon the requests that are under way,
        # unless it writes a file, which would be left incomplete.
        files = save_image, bus_trace, timeline, options.get("log")
        hasty = all(file is None for file in files)
        planes = bool(self.facts["independent_planes"])
        with (
            window.recording(native, bus_trace, independent_planes=planes)
            if window
            else nullcontext()
        ):
            played = play(
                native, workload, seed=self.seed, hasty=hasty, **options
            )
        if window:
            played["warnings"] += window.warnings
        played["warnings"] += self._unused(native.unused_settings())
        result = self.result_from(native.readings(), played)
        if save_image is not None:
            native.save(os.fsencode(save_image))
        return result

    def result_from(
        self,
        readings: Mapping[str, float],
        extra: Mapping[str, Any] | None = None,
    ) -> Result:
        """The result of a run of this drive, here or in gem5."""
        extra = dict(extra or {})
        if readings["ftl.collections"] or readings["ftl.moved_units"]:
            skewed = any(
                part.get("random_distribution", "random") != "random"
                for part in extra.get("workload", {}).get("parts", [])
            )
            extra["warnings"] = [
                *extra.get("warnings", []),
                *shrinking.doubts(self._groups_left, skewed=skewed),
            ]
        return Result.from_readings(
            readings,
            self.settings,
            seed=self.seed,
            precondition=self.precondition,
            image=self.image,
            extra=extra,
        )

    def save_image(self, path: PathLike, *, progress: bool = False) -> None:
        """Keeps the starting state, without running anything."""
        check_writable("save_image", path)
        if self.precondition == "workload" and self.image is None:
            raise InputError(
                "precondition: workload needs one; give save_image to run()"
            )
        self._build(progress).save(os.fsencode(path))

    def starting_image(self, *, progress: bool = False) -> str | None:
        """`image`, or a large drive's steady state, made once and cached."""
        units = self.facts["physical_bytes"] // self.facts["unit_bytes"]
        if (
            self.image is None
            and self.precondition == "steady"
            and self.victim_policy is None
            and units >= _LEAST_UNITS_TO_CACHE
        ):
            return str(self._steady_image(progress))
        return self.image

    def _unused(self, keys: list[str]) -> list[str]:
        """A warning, if any of those that the FTL passes over has been set."""
        changed = [
            key for key in keys if self.settings.differs_from_default(key)
        ]
        if not changed:
            return []
        mapping = self.settings["ftl.mapping"]
        return [f"ftl.mapping {mapping} does not follow {', '.join(changed)}"]

    def _build(self, progress: bool) -> Any:
        return self._native(self.starting_image(progress=progress), progress)

    def _native(self, image: str | None, progress: bool) -> Any:
        if image == "":
            raise InputError("image: the file name is empty")
        with self.settings.blamed(), ageing_bar(progress) as advance:
            return core.Drive(
                self.settings,
                self.seed,
                self.precondition,
                self.verify,
                os.fsencode(image or ""),
                self.victim_policy and _checked(self.victim_policy),
                advance,
            )

    def shaping(self) -> list[str]:
        """All that decides its steady state. A sweep of timings shares one."""
        keys = (
            *("geometry.", "ftl.", "wear.pe_cycles"),
            *("nand.cell", "nand.one_shot", "nand.bad_blocks"),
        )
        return [
            str(self.seed),
            str(self.facts["program_unit_bytes"]),
            str(self.facts["working_bytes"]),
            *(
                f"{key}={value}"
                for key, value in self.settings.items()
                if key.startswith(keys) and key != "ftl.credit.period"
            ),
        ]

    def _steady_image(self, progress: bool) -> Path:
        from .support.cache import cached, fingerprint

        key = fingerprint([Path(core.__file__), *self.shaping()])

        def build(_: Path, output: Path) -> None:
            self._native(None, progress).save(os.fsencode(output / "image"))

        return cached("steady", key, build) / "image"


def _timeline(
    path: PathLike | None, start: str | None, length: str | None
) -> "Timeline | None":
    if path is not None:
        from .timeline import Timeline

        return Timeline(path, start, length)
    if start is not None or length is not None:
        raise InputError(
            "timeline: a window is given, but no file; name one with "
            "--timeline"
        )
    return None


def _check_outputs(
    workload: "Workload", log: PathLike | None, **outputs: PathLike | None
) -> None:
    """Refuses an output that would replace another, or an input trace."""
    from .workload import Trace

    parts = workload if isinstance(workload, list | tuple) else [workload]
    taken = {} if log is None else {os.path.realpath(log): "log"}
    for name, path in outputs.items():
        if path is None:
            continue
        check_writable(name, path)
        other = taken.setdefault(os.path.realpath(path), name)
        if other != name:
            raise InputError(
                f"{name}: {path} is also the {other}; name another file"
            )
        for part in parts:
            if isinstance(part, Trace):
                part.refuse_to_overwrite(path)


def _checked(policy: VictimPolicy) -> Callable[[list[Any]], int]:
    """Wraps a victim policy, so that a bad answer is a clear error."""

    def choose(rows: list[Any]) -> int:
        chosen = policy([Candidate(*row) for row in rows])
        if not hasattr(chosen, "__index__") or not 0 <= chosen < len(rows):
            raise RunError(
                f"victim_policy returned {chosen!r}; return a position from "
                f"0 to {len(rows) - 1}"
            )
        return operator.index(chosen)

    return choose
