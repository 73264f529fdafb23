"""A drive to run workloads on, without gem5."""

import copy
import math
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    suppress,
)
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import starts
from .extension import Candidate as Candidate
from .extension import victim_function
from .extension.chosen import Extensions, brought_by, unused
from .results.capacity import describe
from .results.result import Result
from .settings import config, idle, shrinking
from .support.errors import InputError, OutputError
from .support.files import (
    Failures,
    PathLike,
    check_outputs,
    replacing,
    streaming,
)
from .support.files import check_writable as check_writable  # A released name.
from .support.native import core
from .support.progress import ageing_bar

if TYPE_CHECKING:
    from .extension.chosen import Given
    from .firmware import Firmware
    from .timeline import Timeline
    from .workload import Workload
    from .workload.closed_loop import Clock, OpenDrive

PRECONDITIONS = ("empty", "fill", "steady", "workload")
# A result's ftl.gc is this and the function's name, if Python chose victims.
_IN_PYTHON = "python:"


VictimPolicy = victim_function.VictimFunction


class Drive:
    """Checked settings and a starting state. Every run starts afresh.

    `drive` is a preset's name or a TOML file. `image`, a file saved by an
    earlier run, replaces `precondition`. `victim_policy` replaces `ftl.gc`:
    given a domain's candidates, it returns the position of its choice.
    `shrink` gives about that many times less capacity, and the same behaviour.

    `extensions` are folders with policies and FTLs for the settings to name.

    `firmware` is a folder of C sources, an ELF file or "greedy", and replaces
    the built-in controller and FTL. With it `verify` is on unless False,
    `profile` gives each function's cost, and `gdb` is a port to wait on.
    """

    # The defaults, which a Drive that an earlier release pickled also has.
    _groups_left = math.inf
    _lacking_policy = ""
    firmware: "Firmware | None" = None
    extensions = Extensions()
    profile = False
    gdb: int | None = None

    def __init__(
        self,
        drive: config.DriveSource = None,
        settings: Mapping[str, object] | None = None,
        *,
        precondition: str = "fill",
        seed: int = 1,
        verify: bool | None = None,
        image: PathLike | None = None,
        victim_policy: VictimPolicy | None = None,
        shrink: float = 1,
        firmware: "PathLike | Firmware | None" = None,
        profile: bool = False,
        gdb: int | None = None,
        extensions: "Given" = None,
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
        self.extensions = Extensions.of(extensions)
        for each in self.extensions:
            brought_by(each)
        self.settings = config.resolve(
            drive, settings, self.extensions.settings
        )
        if self.settings["ftl.gc"].startswith(_IN_PYTHON):
            self._lacking_policy = (
                "" if victim_policy else self.settings["ftl.gc"]
            )
            self.settings["ftl.gc"] = "greedy"
        self.precondition = precondition
        self.seed = operator.index(seed)
        if firmware is not None or profile or gdb is not None:
            # Its libraries would add a fifth to a plain run's memory.
            from .firmware import chosen

            self.firmware = chosen(firmware, profile=profile, gdb=gdb)
        self.profile = profile
        self.gdb = gdb
        self.verify = firmware is not None if verify is None else verify
        self.image = None if image is None else os.fspath(image)
        self.victim_policy = victim_policy
        with self.settings.blamed():
            self.extensions.check(self.settings)
            if shrink != 1:
                # Shrinking reads the settings, so they are checked first.
                core.Drive.facts(self._texts())
            self._groups_left = shrinking.shrink(
                self.settings, shrink, firmware=firmware is not None
            )
            self.facts: dict[str, Any] = core.Drive.facts(
                self._texts(), os.fsencode(self.image or ""), self._running()
            )

    @property
    def capacity(self) -> int:
        """In bytes."""
        return int(self.facts["capacity_bytes"])

    @property
    def inputs(self) -> list[str]:
        """The files that it is read from, which no output may replace."""
        code = [*(self.firmware.inputs if self.firmware else ())]
        code += self.extensions.inputs
        return [*self.settings.files, *filter(None, [self.image]), *code]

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
        `workload.play`. If a file cannot be written, the OutputError has the
        `result`.
        """
        from .workload import play
        from .workload.parts import inputs_of, parts_of, traces_of

        # A table of requests, which may be an iterator, is read only once.
        parts = parts_of(workload)
        outputs = {
            **{"log": options.get("log"), "save_image": save_image},
            **{"bus_trace": bus_trace, "timeline": timeline},
        }
        inputs = self.inputs + inputs_of(parts)
        check_outputs(
            outputs, inputs, traces=traces_of(parts), streams=["log"]
        )
        window = timeline_if_asked(timeline, timeline_start, timeline_length)
        native = self.build(progress=options.get("progress", False))
        # After Ctrl-C a run may abandon the requests that are under way,
        # unless it writes a file, which would be left incomplete.
        hasty = all(file is None for file in outputs.values())
        failures = Failures()
        played = None
        with (
            self._recording(native, bus_trace, window, failures),
            failures.noted(),
        ):
            try:
                played = play(
                    native, parts, seed=self.seed, hasty=hasty, **options
                )
            except OutputError as error:
                played = error.result
                raise
        if played is None:
            failures.report()
        assert played
        played["warnings"] += window.warnings if window else []
        result = self.result_from(native.readings(), played, over_nvme=False)
        if save_image is not None:
            with failures.noted(), replacing(save_image) as partial:
                native.save(os.fsencode(partial))
        failures.report(result)
        return result

    def open(
        self, clock: "Clock | None" = None, *, log: PathLike | None = None
    ) -> AbstractContextManager["OpenDrive"]:
        """For a `with` block that submits requests, and waits for them.

        Drives that are given one `clock` share their time. `log` is as for
        `run`. Once the block has ended, what it was given has the `result`.
        """
        from .workload.closed_loop import opened

        self._refuse_workload_start("use steady, or an image from run()")
        check_outputs({"log": log}, self.inputs, streams=["log"])
        native = self.build()

        def result(extra: dict[str, Any]) -> Result:
            return self.result_from(native.readings(), extra, over_nvme=False)

        return opened(native, self.capacity, clock, log, result)

    @contextmanager
    def _recording(
        self,
        native: Any,
        bus_trace: PathLike | None,
        window: "Timeline | None",
        failures: Failures,
    ) -> Iterator[None]:
        """Surrounds a run that may write a bus trace and a timeline."""
        planes = bool(self.facts["independent_planes"])
        with ExitStack() as stack:
            stack.enter_context(failures.noted())
            if bus_trace is not None:
                path = stack.enter_context(streaming(bus_trace))
                native.trace_bus_to(os.fsencode(path))
            if window:
                stack.enter_context(
                    window.recording(
                        native, bus_trace, failures, independent_planes=planes
                    )
                )
            yield
            native.flush_files()

    def result_from(
        self,
        readings: Mapping[str, float],
        extra: Mapping[str, Any] | None = None,
        *,
        over_nvme: bool = True,
        front: Mapping[str, str] | None = None,
    ) -> Result:
        """The result of a run of this drive, here or in gem5.

        `front` has the settings of a memory that stood before it.
        """
        extra = dict(extra or {})
        parts = extra.get("workload", {}).get("parts", [])
        extra["warnings"] = [
            *extra.get("warnings", []),
            *self.doubts(readings, parts, over_nvme=over_nvme, front=front),
        ]
        extra["extensions"] = self.extensions.described()
        if self.firmware:
            extra["extensions"].insert(0, self.firmware.described())
        settings = self.settings
        if self.victim_policy is not None:
            extra["victim_policy"] = name = victim_function.name_of(
                self.victim_policy
            )
            settings = copy.copy(settings)
            settings["ftl.gc"] = _IN_PYTHON + name
        return Result.from_readings(
            readings,
            settings,
            seed=self.seed,
            precondition=self.precondition,
            image=self.image,
            extra=extra,
            over_nvme=over_nvme,
        )

    def doubts(
        self,
        readings: Mapping[str, Any],
        parts: Iterable[Mapping[str, Any]],
        *,
        over_nvme: bool,
        front: Mapping[str, str] | None = None,
    ) -> Iterator[str]:
        """Warnings of how this drive was made, after a run of those parts."""
        yield from self.settings.notes
        yield from self.idle_settings(over_nvme=over_nvme, front=front)
        if self.firmware:
            used = readings["firmware.cores_in_use"]
            yield from idle.unused_cores(
                self.settings, used, self.facts["cores"]
            )
        # A zone's reset erases too, but is no collection.
        collects = readings["ftl.collections"] and "zones" not in self.facts
        if collects or readings["ftl.moved_units"]:
            skewed = any(
                part.get("random_distribution", "random") != "random"
                for part in parts
            )
            yield from shrinking.doubts(self._groups_left, skewed=skewed)

    def idle_settings(
        self, *, over_nvme: bool, front: Mapping[str, str] | None = None
    ) -> list[str]:
        """Warnings of the settings that change nothing in such a host."""
        front = front or {}
        mode = idle.Mode(
            over_nvme,
            ages=self.precondition in ("steady", "workload")
            and not self.image,
            own_policy=self.victim_policy is not None,
            firmware=self.firmware is not None,
            memory_eviction=front.get("memory.eviction", ""),
        )
        passed_over = core.Drive.unused_settings(
            self._texts(), self._running()
        )
        return [
            *idle.passed_over(self.settings, passed_over),
            *idle.warnings(self.settings, mode),
            *unused(self.extensions, {**self.settings, **front}),
        ]

    def origin(self) -> dict[str, Any]:
        """What its warnings depend on, beyond its settings. It suits JSON."""
        shrunk = math.isfinite(self._groups_left)
        return {
            "preset": dict(self.settings.preset),
            "notes": list(self.settings.notes),
            "groups_left": self._groups_left if shrunk else None,
        }

    def take_origin(self, origin: Mapping[str, Any]) -> None:
        """For a drive that was made again from another's settings."""
        self.settings.preset = origin["preset"]
        self.settings.notes = tuple(origin["notes"])
        if origin["groups_left"] is not None:
            self._groups_left = origin["groups_left"]

    def save_image(self, path: PathLike, *, progress: bool = False) -> None:
        """Keeps the starting state, without running anything."""
        check_outputs({"save_image": path}, self.inputs)
        self._refuse_workload_start("give save_image to run()")
        native = self.build(progress=progress)
        with replacing(path) as partial:
            native.save(os.fsencode(partial))

    def starting_image(self, *, progress: bool = False) -> str | None:
        """`image`, or a start that is slow to reach, made once and cached."""
        if self._keeps_start():
            return self._kept_image(progress, starts.is_whole)
        return self.image

    def _keeps_start(self) -> bool:
        units = self.facts["physical_bytes"] // self.facts["unit_bytes"]
        return (
            self.image is None
            and self.victim_policy is None
            # A debugger should see the firmware from its first instruction.
            and self.gdb is None
            and starts.worth_keeping(
                self.precondition, units, firmware=self.firmware is not None
            )
        )

    def _running(self) -> Any:
        elf = os.fsencode(self.firmware.elf if self.firmware else "")
        return core.FirmwareOptions(elf, self.profile, self.gdb)

    def _refuse_workload_start(self, remedy: str) -> None:
        if self.precondition == "workload" and self.image is None:
            raise InputError(f"precondition: workload needs one; {remedy}")

    def _texts(self) -> dict[str, str]:
        return {**self.settings, **self.extensions.texts()}

    def build(self, *, progress: bool = False) -> Any:
        """The compiled model's drive, in its starting state."""
        if not self._keeps_start():
            return self._native(self.image, progress)
        loaded = []

        def loads(image: str) -> bool:
            # Loading checks the file; a separate check would take as long.
            with suppress(InputError):
                loaded.append(self._native(image, progress))
            return bool(loaded)

        image = self._kept_image(progress, loads)
        return loaded[0] if loaded else self._native(image, progress)

    def _native(self, image: str | None, progress: bool) -> Any:
        if self._lacking_policy:
            raise InputError(
                f"ftl.gc: {self._lacking_policy} is a function of yours; give "
                "it as victim_policy, or set ftl.gc"
            )
        if image == "":
            raise InputError("image: the file name is empty")
        with (
            self.settings.blamed(),
            ageing_bar(
                progress, filling=self.precondition == "fill"
            ) as advance,
        ):
            return core.Drive(
                self._texts(),
                self.seed,
                self.precondition,
                self.verify,
                os.fsencode(image or ""),
                victim_function.checked(self.victim_policy)
                if self.victim_policy
                else self.extensions.victim_policy(self.settings),
                advance,
                firmware=self._running(),
            )

    def shaping(self) -> list[str]:
        """All that decides its steady state. A sweep of timings shares one."""
        code = [each.hash for each in self.extensions]
        if self.firmware:
            from .support.cache import fingerprint

            code += [self.precondition, fingerprint([Path(self.firmware.elf)])]
        return [
            *code,
            str(self.seed),
            str(self.facts["program_unit_bytes"]),
            str(self.facts["working_bytes"]),
            *starts.shaping_settings(
                self.settings, firmware=self.firmware is not None
            ),
        ]

    def _kept_image(
        self, progress: bool, usable: Callable[[str], bool]
    ) -> str:
        def save(image: Path) -> None:
            if progress and self.firmware:
                print(
                    f"gemflash: the {self.precondition} start runs through "
                    "the firmware, and is then kept; a large drive takes "
                    "minutes, which --shrink saves",
                    file=sys.stderr,
                )
            self._native(None, progress).save(os.fsencode(image))

        return starts.kept_image(
            self.precondition, self.shaping(), save, usable
        )


def timeline_if_asked(
    path: PathLike | None, start: str | None, length: str | None
) -> "Timeline | None":
    """Other runs are spared the loading of its libraries."""
    if path is None and start is None and length is None:
        return None
    from .timeline import timeline_for

    return timeline_for(path, start, length)
