"""What a fit found, as a document, a table and a drive file."""

import json
import os
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...drive import Drive
from ...extension.chosen import Extensions
from ...settings import config
from ...support.errors import InputError
from ...support.files import PathLike, check_outputs, replacing
from ...support.opening import shown
from ...support.tables import columns, table
from ...support.version import __version__
from .point import FIGURES, Point

# The version of the document. Fields are only ever added.
SCHEMA = 1
SIGNATURE = "# Fitted by gemflash calibrate"
# A fit is poor if its median error in a figure is over this.
_POOR = {"iops": 0.1, "mean_us": 0.25, "p99_us": 0.4}
GROUPS = {"held_out": "held out", "fitted": "fitted", "all": "all"}


def compared(
    point: Point, simulated: Mapping[str, float], held_out: bool
) -> dict[str, Any]:
    return {
        "name": point.name,
        "place": point.place,
        "jobs": point.jobs,
        "latency_of": point.latency_of,
        "held_out": held_out,
        "measured": point.measured,
        "simulated": simulated,
        "error": {
            figure: simulated[figure] / measured - 1
            for figure, measured in point.measured.items()
        },
    }


def spread_of(points: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    spread: dict[str, Any] = {"points": len(points)}
    for figure in FIGURES:
        sizes = [
            abs(p["error"][figure]) for p in points if figure in p["error"]
        ]
        spread[figure] = (
            {"median": statistics.median(sizes), "worst": max(sizes)}
            if sizes
            else None
        )
    return spread


def errors_of(points: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "held_out": spread_of([p for p in points if p["held_out"]]),
        "fitted": spread_of([p for p in points if not p["held_out"]]),
        "all": spread_of(points),
    }


@dataclass
class Calibration:
    base: config.DriveSource
    settings: dict[str, str]
    """What was set before the fit."""
    fitted: dict[str, dict[str, str]]
    """The `value`, `start` and `bounds` of each fitted setting."""
    points: list[dict[str, Any]]
    warnings: list[str]
    seed: int
    precondition: str
    extensions: Extensions = field(default_factory=Extensions)

    def __post_init__(self) -> None:
        self.warnings = [*self.warnings, *self._poor_fits()]

    def _judged(self) -> dict[str, Mapping[str, Any]]:
        """The errors of each set of points that must fit, by its name."""
        return {"points": self.errors["all"]}

    def _poor_fits(self) -> Iterator[str]:
        for name, spread in self._judged().items():
            for figure, most in _POOR.items():
                if spread[figure] and spread[figure]["median"] > most:
                    yield (
                        f"the fit is poor: the median error of {figure} over "
                        f"the {name} is {spread[figure]['median']:.0%}; the "
                        "drive may differ in its link or geometry, or have a "
                        "mechanism that the model lacks"
                    )

    @property
    def changes(self) -> dict[str, str]:
        """All that differs from the base."""
        values = {key: one["value"] for key, one in self.fitted.items()}
        return self.settings | values

    @property
    def errors(self) -> dict[str, Any]:
        """The median and worst size of each figure's relative error."""
        return errors_of(self.points)

    def drive(self) -> Drive:
        return Drive(
            self.base,
            self.changes,
            seed=self.seed,
            precondition=self.precondition,
            extensions=self.extensions,
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "version": __version__,
            "seed": self.seed,
            "precondition": self.precondition,
            "base": os.fspath(self.base or config.DEFAULT_PRESET),
            "extensions": self.extensions.described(),
            "settings": self.settings,
            "fitted": self.fitted,
            "points": self.points,
            "errors": self.errors,
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        settings = [
            (key, f"{one['value']}  (from {one['start']}, in {one['bounds']})")
            for key, one in self.fitted.items()
        ]
        parts = [table(settings)] if settings else []
        parts += [_columns(self._point_rows()), _columns(self._error_rows())]
        return "\n\n".join(parts)

    def _point_rows(self) -> Iterator[list[str]]:
        yield [
            *("Point", "", "IOPS", "model", "error"),
            *("p99 us", "model", "error"),
        ]
        for point in sorted(self.points, key=lambda p: p["held_out"]):
            row = [shown(point["name"]), "held out" * point["held_out"]]
            for figure, form in ("iops", ",.0f"), ("p99_us", ",.1f"):
                row += (
                    [
                        format(point["measured"][figure], form),
                        format(point["simulated"][figure], form),
                        f"{point['error'][figure]:+.1%}",
                    ]
                    if figure in point["error"]
                    else ["-"] * 3
                )
            yield row

    def _error_rows(self) -> Iterator[list[str]]:
        yield [
            *("Errors", "points", "IOPS median", "worst"),
            *("p99 median", "worst"),
        ]
        errors = self.errors
        for group in GROUPS if errors["held_out"]["points"] else ["fitted"]:
            spread = errors[group]
            yield [GROUPS[group], str(spread["points"])] + [
                f"{spread[figure][which]:.1%}" if spread[figure] else "-"
                for figure in ("iops", "p99_us")
                for which in ("median", "worst")
            ]

    def save(self, path: PathLike) -> None:
        """Writes a drive file that extends the base."""
        target = Path(path)
        check_output(target, self.base, extensions=self.extensions)
        text = "\n".join(self._lines(target.parent)) + "\n"
        with replacing(target) as partial:
            partial.write_text(text, "utf-8", "backslashreplace")

    def _seen(self) -> Iterator[str]:
        depths: dict[str, list[str]] = {}
        for name in dict.fromkeys(
            shown(p["name"]) for p in self.points if not p["held_out"]
        ):
            load, _, depth = name.rpartition(":")
            depths.setdefault(load, []).append(depth)
        for load, each in depths.items():
            yield f"{load} at depth {', '.join(each)}"

    def _lines(self, folder: Path) -> Iterator[str]:
        yield f"{SIGNATURE}. The fit saw these workloads, and no other:"
        for line in self._seen():
            yield f"#   {line}"
        yield "# A setting that is not marked as fitted is assumed."
        for line in _columns(self._error_rows()).splitlines():
            yield f"#   {line}"
        for each in self.extensions:
            yield f"# It needs --extension {each.name} ({each.hash})."
        yield f"format = {config.FORMAT}"
        yield f"extends = {_toml(_reference(self.base, folder))}"
        yield ""
        for key, text in self.changes.items():
            value = config.typed(key, text)
            fitted = self.fitted.get(key)
            yield f"{key} = {_toml(value)}" + (
                f"  # fitted, in {fitted['bounds']}" if fitted else ""
            )


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _reference(base: config.DriveSource, folder: Path) -> str:
    """How a file in `folder` names the base, so both can move together."""
    if base is None or base in config.presets():
        return str(base or config.DEFAULT_PRESET)
    path = Path(base).resolve()
    if not path.is_relative_to(folder.resolve()):
        return str(path)
    return f"./{path.relative_to(folder.resolve())}"


def check_output(
    target: Path,
    base: config.DriveSource,
    inputs: Iterable[PathLike] = (),
    extensions: Extensions | None = None,
) -> None:
    """Can be called before the fit, so that its work is not lost."""
    code = extensions or Extensions()
    bases = config.resolve(base, added=code.settings).files
    if target.resolve() in {Path(file).resolve() for file in bases}:
        raise InputError(
            f"output: the fitted drive extends {target}; name another file"
        )
    check_outputs({"output": target}, [*bases, *inputs, *code.inputs])


def _columns(rows: Iterator[list[str]]) -> str:
    """A name on the left of each row, and then its figures."""
    head = next(rows)
    return columns([head, *rows], ["left", *["right"] * (len(head) - 1)])
