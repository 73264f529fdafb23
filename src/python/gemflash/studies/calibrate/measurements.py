"""Reads files of measurements, and picks the points to hold out."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...support.errors import InputError
from ...support.opening import as_text, shown
from .fio_output import points_of_fio
from .point import Point, short_size
from .spreadsheet import points_of_csv

Source = str | os.PathLike[str] | Point
_LONGEST_FILE = 1 << 28


def sources_in(sources: Source | Iterable[Source]) -> list[Source]:
    if isinstance(sources, str | os.PathLike | Point):
        return [sources]
    return list(sources)


def folder_among(sources: Sequence[Source]) -> Path | None:
    """The folder of measurements, which must then be the only source."""
    for source in sources:
        # Path.is_dir() would raise on an odd name.
        if not isinstance(source, Point) and os.path.isdir(source):  # noqa: PTH112
            if len(sources) > 1:
                raise InputError(
                    f"{shown(os.fspath(source))}: a folder is fitted by "
                    "itself; fit the rest after it, with its result as --drive"
                )
            return Path(source)
    return None


def read_measurements(sources: Source | Iterable[Source]) -> list[Point]:
    """The points in fio's JSON output and in CSV files, in order."""
    points = []
    for source in sources_in(sources):
        points += [source] if isinstance(source, Point) else _read(source)
    if not points:
        raise InputError("no measurements: give a file of them")
    return points


def _read(path: str | os.PathLike[str]) -> list[Point]:
    text = text_of(path)
    is_json = re.search(r'^[\s\[]*\{\s*"', text, re.MULTILINE)
    reader = points_of_fio if is_json else points_of_csv
    return reader(text, shown(os.fspath(path)))


def text_of(path: str | os.PathLike[str]) -> str:
    name = shown(os.fspath(path))
    try:
        with Path(path).open("rb") as file:
            data = file.read(_LONGEST_FILE + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{name}: cannot read it: {reason}") from None
    if len(data) > _LONGEST_FILE:
        raise InputError(f"{name}: over 256 MiB, so not a file of results")
    return b"".join(as_text(iter([data]))).decode("utf-8-sig", "replace")


def held_out(
    points: Sequence[Point], choice: float | str | Iterable[str], seed: int
) -> set[str]:
    """The names of the points to leave out: a share, or those named."""
    if isinstance(choice, int | float):
        return _drawn(points, choice, seed)
    known = dict.fromkeys(point.name for point in points)
    names = {
        re.sub(r"(?<=:)\d+(?=:)", lambda size: short_size(size[0]), name)
        for name in map(
            str.lower, [choice] if isinstance(choice, str) else choice
        )
    }
    if unknown := sorted(names - known.keys()):
        raise InputError(
            f"hold-out: no point is named {shown(unknown[0])}; use one of "
            + ", ".join(known)
        )
    if names == known.keys():
        raise InputError("hold-out: it names every point; leave some to fit")
    return names


def _drawn(points: Sequence[Point], share: float, seed: int) -> set[str]:
    """The names of a random share of the points.

    Repeats of one workload share a name, so they go together. Each kind of
    workload keeps a point for the fit.
    """
    if not 0 <= share < 1:
        raise InputError(
            f"hold-out: cannot leave out a share of {share:g}; use at least "
            "0 and less than 1"
        )
    kinds = {point.name: point.kind for point in points}
    left = Counter(kinds.values())
    wanted = max(round(share * len(kinds)), share > 0)
    chosen: set[str] = set()
    for name in random.Random(seed).sample(sorted(kinds), len(kinds)):
        if len(chosen) < wanted and left[kinds[name]] > 1:
            left[kinds[name]] -= 1
            chosen.add(name)
    return chosen
