"""Turns a grid into points, and checks them all before any runs."""

import difflib
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...drive import Drive
from ...extension.chosen import Extensions
from ...settings import config
from ...settings.schema import drive_settings
from ...support.cache import fingerprint
from ...support.errors import InputError, RunError
from ...workload import Workload
from ...workload.parts import inputs_of
from ..designs import check_prices, cost, grid, run_whole
from .axes import Choice, Label
from .hosts import Standalone
from .identity import Digests, model_identity
from .loads import Load, LoadMaker, load_for, workload_keys

DRIVE_KEYS = ("drive", "precondition", "image", "shrink", "seed", "firmware")


@dataclass
class Point:
    labels: dict[str, Label]
    refusal: str | None = None
    """Why it cannot run. If so, the fields below are empty."""
    key: str = ""
    cost: float = 0
    order: dict[str, Any] = field(default_factory=dict)
    """All that decides its result, as the worker is sent it."""
    workload: bytes = b""
    inputs: list[str] = field(default_factory=list)
    """The files that it is read from, which no output may replace."""


@dataclass
class _Checked:
    """A workload that has been checked, but not yet against a drive."""

    load: Load
    pickled: bytes
    description: dict[str, Any]
    files: dict[str, str]
    refusals: dict[object, str | None] = field(default_factory=dict)
    """Why it does not fit, or None, by the capacity or geometry tried."""


@dataclass
class Planner:
    axes: Mapping[str, list[Choice]]
    workload: Workload | LoadMaker
    run_options: Mapping[str, Any]
    drive_options: Mapping[str, Any]
    settings: Mapping[str, object]
    host: Standalone
    prices: Mapping[str, float]

    def __post_init__(self) -> None:
        self.sample: dict[str, Any] | None = None
        """A dry run's result, which shows the fields that results have."""
        self._digests = Digests()
        self._loads: dict[object, _Checked | InputError] = {}
        self._drives: list[Drive] = []
        others = [k for k in self.axes if "." not in k and k not in DRIVE_KEYS]
        self._host_keys = [key for key in others if self.host.takes(key)]
        self._load_keys = [key for key in others if not self.host.takes(key)]
        for key in self._load_keys:
            self._check_key(key)

    def _check_key(self, key: str) -> None:
        if not self.host.takes_workload:
            raise InputError(
                f"{key}: the command does not use it; write ${key} there, "
                "and put the whole command in single quotes"
            )
        if not callable(self.workload) and key not in workload_keys():
            raise unknown_key(key, workload_keys())

    def points(self) -> list[Point]:
        """Every point of the grid, checked.

        A value that no point can use is an error. A point whose values cannot
        go together only gets a `refusal`.
        """
        points, suspects = [], []
        for choices in grid(self.axes):
            point = Point({key: each.label for key, each in choices.items()})
            blamed: list[str] = []
            try:
                self._fill(point, choices, blamed)
            except InputError as error:
                point.refusal = str(error)
                suspects += [(key, point) for key in blamed]
            points.append(point)
        sound = [point for point in points if not point.refusal]
        accepted = {pair for point in sound for pair in point.labels.items()}
        for key, point in suspects:
            if (key, point.labels[key]) not in accepted:
                raise InputError(point.refusal)
        if not sound:
            raise InputError(points[0].refusal)
        check_prices(self.prices, self._drives)
        return points

    def _fill(
        self, point: Point, choices: Mapping[str, Choice], blamed: list[str]
    ) -> None:
        """On an error, `blamed` holds the keys whose values may be wrong."""
        values = {key: each.value for key, each in choices.items()}
        blamed[:] = values.keys() & {"drive"}
        config.resolve(
            values.get("drive", self.drive_options["drive"]),
            added=Extensions.of(self.drive_options.get("extensions")).settings,
        )
        blamed[:] = self._load_keys
        checked = self._checked(point, values)
        blamed[:] = self._host_keys
        changes = {key: values[key] for key in self._host_keys}
        host = self.host.order(checked.load, changes)
        files = {
            name: self._digests.of(name) for name in host.get("files", ())
        }
        try:
            drive = self._drive(values)
        except InputError as error:
            # The model starts a message with the setting at fault.
            blamed[:] = values.keys() & {str(error).partition(":")[0]}
            raise
        blamed[:] = values.keys() & {"image"}
        if drive.image is not None:
            files[drive.image] = self._digests.of(drive.image, folders=False)
        code = drive.firmware.inputs if drive.firmware else ()
        for name in (*code, *drive.extensions.inputs):
            files[name] = self._digests.of(name)
        blamed.clear()
        self._try(checked, drive)
        self._drives.append(drive)
        point.cost = cost(drive, self.prices)
        point.workload = checked.pickled
        point.inputs = [*files, *drive.inputs, *inputs_of(checked.load.parts)]
        point.order = {
            "model": model_identity(),
            "settings": dict(drive.settings),
            "origin": drive.origin(),
            "start": {
                name: getattr(drive, name)
                for name in ("precondition", "seed", "verify", "image")
            },
            "workload": checked.description,
            "host": host,
            "files": files | checked.files,
        }
        if drive.firmware:
            point.order["start"] |= {
                "firmware": drive.firmware.source,
                "profile": drive.profile,
            }
        if drive.extensions:
            point.order["start"]["extensions"] = drive.extensions.sources
        point.key = fingerprint([json.dumps(point.order, default=str)])

    def _drive(self, values: Mapping[str, Any]) -> Drive:
        options = {**self.drive_options}
        options |= {key: values[key] for key in DRIVE_KEYS if key in values}
        if re.fullmatch("[0-9]{1,30}", str(options["seed"])):
            options["seed"] = int(options["seed"])
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?", str(options["shrink"])):
            options["shrink"] = float(options["shrink"])
        if options["image"] is not None and "precondition" in values:
            raise InputError(
                "precondition: an image replaces it; give only one of them"
            )
        if values.get("firmware", "") in (None, "none"):
            options |= {"firmware": None, "profile": False}
        varied = {key: value for key, value in values.items() if "." in key}
        return Drive(settings={**self.settings, **varied}, **options)

    def _checked(self, point: Point, values: Mapping[str, Any]) -> _Checked:
        which = tuple(point.labels[key] for key in self._load_keys)
        if which not in self._loads:
            try:
                self._loads[which] = self._check_load(values)
            except InputError as error:
                self._loads[which] = error
        if isinstance(found := self._loads[which], InputError):
            raise found
        return found

    def _check_load(self, values: Mapping[str, Any]) -> _Checked:
        load = Load([], {})
        if self.host.takes_workload:
            changes = {key: values[key] for key in self._load_keys}
            load = load_for(self.workload, changes, self.run_options)
        files = {
            name: self._digests.of(name, folders=False)
            for trace in load.traces
            for name in trace.paths
        }
        pickled = load.pickled()
        description = {
            "parts": [(part.to_dict(), part.notes) for part in load.parts],
            "options": load.options,
        }
        if not all(trace.paths for trace in load.traces):
            description["requests"] = hashlib.sha256(pickled).hexdigest()
        # Read a copy: the user's own Trace may have cached an older version of
        # its file.
        load = Load.unpickled(pickled)
        for trace in load.traces:
            trace.scan(progress=True)
        return _Checked(load, pickled, description, files)

    def _try(self, checked: _Checked, drive: Drive) -> None:
        """Checks by a dry run that the workload and image fit the drive."""
        if not checked.load.parts:
            return
        shape: object = drive.capacity
        if drive.image is not None:
            shape = (
                drive.image,
                *(
                    text
                    for key, text in drive.settings.items()
                    if key.startswith(("geometry.", "ftl.", "nand.cell"))
                ),
            )
        if drive.firmware:
            shape = (drive.firmware, drive.image, *drive.settings.values())
        if shape not in checked.refusals:
            checked.refusals[shape] = None
            trial = Drive(
                settings=drive.settings,
                precondition="empty",
                image=drive.image,
                firmware=drive.firmware,
                extensions=drive.extensions,
            )
            try:
                result = run_whole(
                    trial,
                    checked.load.parts,
                    dry_run=True,
                    **checked.load.options,
                )
            except InputError as error:
                checked.refusals[shape] = str(error)
            except RunError:
                # The user's code has a fault, which its points will report.
                pass
            else:
                self.sample = result.to_dict()
        if refusal := checked.refusals[shape]:
            raise InputError(refusal)


def unknown_key(key: str, known: list[str]) -> InputError:
    settings = [name for name in drive_settings() if name.endswith(f".{key}")]
    near = settings or difflib.get_close_matches(key, [*known, *DRIVE_KEYS], 1)
    return InputError(
        f"{key}: there is no such key to vary; "
        + (
            f"did you mean {near[0]}?"
            if near
            else f"use a setting, or one of {', '.join([*DRIVE_KEYS, *known])}"
        )
    )
