"""Reads the CSV file of bus cycles that `--bus-trace` writes."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..support.errors import InputError

VERSION = 1
KINDS = ("cmd", "addr", "din", "dout", "status", "busy", "pause")
_SIGNATURE = "# gemflash bus trace "
_COLUMNS = "channel,start_ps,end_ps,kind,way,die,value"


class Shape(NamedTuple):
    """A channel's geometry, as the trace states it."""

    ways: int
    dies: int
    planes: int
    blocks: int
    pages: int
    page_size: int


class Row(NamedTuple):
    line: int
    channel: int
    start: int
    end: int
    kind: str
    way: int
    die: int
    value: int


class BusTrace:
    """`shapes` is by channel. Iterating gives the rows in order."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self.shapes: dict[int, Shape] = {}
        lines = self._lines()
        first = next(lines, (1, ""))[1]
        if not first.startswith(_SIGNATURE):
            raise InputError(
                f"{self.path}:1: not a bus trace; make one with "
                "`gemflash run --bus-trace FILE`"
            )
        if first != f"{_SIGNATURE}{VERSION}":
            raise InputError(
                f"{self.path}:1: this gemflash reads bus traces of version "
                f"{VERSION} only; upgrade gemflash"
            )
        for number, line in lines:
            if line.startswith("# channel="):
                self._describe(number, line)
            elif line != _COLUMNS and not line.startswith("#"):
                break

    def _lines(self) -> Iterator[tuple[int, str]]:
        try:
            with open(self.path, encoding="ascii", errors="replace") as file:  # noqa: PTH123
                for number, line in enumerate(file, 1):
                    if text := line.strip():
                        yield number, text
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot read: {error.strerror}"
            ) from None

    def _describe(self, number: int, line: str) -> None:
        try:
            pairs = dict(word.split("=") for word in line.split()[1:])
            shape = Shape(*(int(pairs[name]) for name in Shape._fields))
            if min(shape) < 1 or shape.ways * shape.dies > 1 << 14:
                raise ValueError
            self.shapes[int(pairs["channel"])] = shape
        except (KeyError, ValueError):
            raise InputError(
                f"{self.path}:{number}: cannot read the channel's geometry; "
                f"give channel and {', '.join(Shape._fields)} as NAME=COUNT"
            ) from None

    def __iter__(self) -> Iterator[Row]:
        for number, line in self._lines():
            if line[0] == "#" or line == _COLUMNS:
                continue
            try:
                channel, start, end, kind, way, die, value = line.split(",")
                row = Row(
                    *(number, int(channel), int(start), int(end), kind),
                    *(int(way), int(die), int(value)),
                )
            except ValueError:
                raise InputError(
                    f"{self.path}:{number}: cannot read the row; write "
                    + _COLUMNS
                ) from None
            if problem := self._problem(row):
                raise InputError(f"{self.path}:{number}: {problem}")
            yield row

    def _problem(self, row: Row) -> str | None:
        shape = self.shapes.get(row.channel)
        if shape is None:
            return "no '# channel=' line at the top has this channel; add one"
        if row.kind not in KINDS:
            return f"the kind is unknown; use one of {', '.join(KINDS)}"
        if not (0 <= row.way < shape.ways and 0 <= row.die < shape.dies):
            return "the channel has no such way or die; correct either"
        if not 0 <= row.start <= row.end:
            return "it ends before it starts; correct its times"
        if row.kind == "busy":
            fits = -1 <= row.value < shape.planes
        elif row.kind in ("cmd", "addr", "status"):
            fits = 0 <= row.value < 256
        else:
            fits = 0 <= row.value < 2**32
        return None if fits else f"no {row.kind} has this value; correct it"
