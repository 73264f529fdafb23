"""Reads a folder of measurements, laid out as docs/validation.md says."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ....support.errors import InputError
from ....support.opening import shown
from ..measurements import text_of
from ..spreadsheet import (
    DELIMITERS,
    EMPTY,
    Row,
    column_named,
    number_in,
    refuse_thousands_points,
    rows_of,
)
from .loads import Load, ReadsBesideWrites, SequentialWrites, SteadyWrites

_STEADY = "write_steady.csv"
_MIXED = "latency_under_writes.csv"
_SEQUENTIAL = "write_sequential.csv"
_EXTENTS = "write_zone_like.csv"
_NEEDED = {
    _STEADY: ("span_gib", "pattern", "write_iops"),
    _MIXED: ("offered_iops", "load_thread_iops", "write_iops", "read_iops"),
    _SEQUENTIAL: ("block_kib", "queue_depth", "write_mb_s"),
    _EXTENTS: ("span_gib", "write_mb_s"),
}
_PERCENTILES = ("p50_us", "p99_us", "p999_us")
_MOST_ROWS = 200
_MOST_TITLE_ROWS = 20


@dataclass
class Measurements:
    capacity: int
    """In bytes: the largest span that was written."""
    loads: list[Load]
    notes: list[str]


@dataclass
class _Row:
    cells: Mapping[str, str]
    place: str

    def given(self, column: str, most: float = 1e12) -> float | None:
        if column not in self.cells:
            return None
        value = number_in(self.cells[column], f"{self.place}: {column}")
        if not 0 < value <= most:
            raise InputError(
                f"{self.place}: {column}: {value:g} cannot be right; give a "
                f"number above 0, and at most {most:g}"
            )
        return value

    def number(self, column: str, most: float = 1e12) -> float:
        if (value := self.given(column, most)) is None:
            raise InputError(f"{self.place}: {column}: the cell is empty")
        return value

    def latencies(self, prefix: str, *more: str) -> dict[str, float | None]:
        names = (*more, *_PERCENTILES)
        found = {name: self.given(prefix + name) for name in names}
        rising = [value for name in _PERCENTILES if (value := found[name])]
        if rising != sorted(rising):
            raise InputError(
                f"{self.place}: a percentile is below the one before; check "
                "their units"
            )
        return found


def read_folder(folder: Path) -> Measurements:
    files = {path.name.lower(): path for path in sorted(folder.iterdir())}
    if _STEADY not in files:
        raise InputError(
            f"{shown(str(folder))}: it has no {_STEADY}; lay it out as "
            "docs/validation.md says, or name files of measurements"
        )
    tables = {
        name: list(_table(files[name], needed)) if name in files else []
        for name, needed in _NEEDED.items()
    }
    gib = max(
        row.number("span_gib", 1 << 16)
        for row in tables[_STEADY] + tables[_EXTENTS]
    )
    loads: list[Load] = [_steady(row, gib) for row in tables[_STEADY]]
    loads += map(_sequential, tables[_SEQUENTIAL])
    loads += map(_mixed, tables[_MIXED])
    notes = [
        f"{shown(str(path))}: ignored, as no measurement has that name"
        for name, path in files.items()
        if name not in _NEEDED and path.suffix.lower() == ".csv"
    ]
    if extents := tables[_EXTENTS]:
        use = "is not fitted"
        if not tables[_SEQUENTIAL]:
            best = max(extents, key=lambda row: row.number("write_mb_s"))
            loads.append(
                SequentialWrites.at(best.number("write_mb_s"), best.place)
            )
            use = "gives only its best rate, in place of a sequential one"
        notes.append(
            f"{shown(str(files[_EXTENTS]))} {use}: a fitted drive has small "
            "groups, so that it can be shrunk"
        )
    return Measurements(round(gib * 2**30), loads, notes)


def _from_header(text: str, name: str, needed: tuple[str, ...]) -> list[Row]:
    """The rows from the one that names the most of the needed columns."""
    wanted = set(map(column_named, needed))
    best: list[Row] = []
    most = -1
    for mark in DELIMITERS:
        rows = list(islice(rows_of(text, mark, name), 2 * _MOST_ROWS))
        for at, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
            if (count := len(wanted & set(map(column_named, cells)))) > most:
                best, most = rows[at:], count
    return best


def _table(path: Path, needed: tuple[str, ...]) -> Iterator[_Row]:
    name, text = shown(str(path)), text_of(path)
    rows = _from_header(text, name, needed)
    if len(rows) < 2:
        raise InputError(f"{name}: it has no row below a header")
    if len(rows) > _MOST_ROWS + 1:
        raise InputError(f"{name}: it has over {_MOST_ROWS} rows; keep fewer")
    line, header = rows[0][0], list(map(column_named, rows[0][1]))
    for column in needed:
        if column_named(column) not in header:
            raise InputError(
                f"{name}:{line}: the header lacks the column {column}"
            )
    if twice := [
        column for column in header if column and header.count(column) > 1
    ]:
        raise InputError(f"{name}:{line}: two columns give {twice[0]}")
    refuse_thousands_points(rows, name)
    for line, cells in rows[1:]:
        if len(cells) < len(header) - header.count("") or any(
            cells[len(header) :]
        ):
            raise InputError(
                f"{name}:{line}: it has {len(cells)} cells, but the header "
                f"has {len(header)}"
            )
        given = zip(header, cells, strict=False)
        yield _Row(
            {
                column: cell
                for column, cell in given
                if cell.lower() not in EMPTY
            },
            f"{name}:{line}",
        )


def _steady(row: _Row, capacity_gib: float) -> SteadyWrites:
    label = pattern = row.cells.get("pattern", "").lower()
    if pattern == "uniform":
        distribution = "random"
    elif pattern == "zipf":
        theta = row.number("zipf_theta", 20)
        label, distribution = f"zipf-{theta:g}", f"zipf:{theta:g}"
    elif pattern in ("two_zone", "read_only_share"):
        space = 100 * row.number("hot_space_share", 1)
        writes = 100 * (
            row.number("hot_write_share", 1) if pattern == "two_zone" else 1
        )
        label = f"{writes:g}%-to-{space:g}%"
        distribution = (
            f"zoned:{writes:g}/{space:g}:{100 - writes:g}/{100 - space:g}"
        )
    else:
        raise InputError(
            f"{row.place}: pattern: '{shown(pattern)}' is unknown; use "
            "uniform, two_zone, read_only_share or zipf"
        )
    span = row.number("span_gib")
    return SteadyWrites(
        label + f"-of-{span:g}gib" * (span < capacity_gib),
        distribution,
        span / capacity_gib,
        row.place,
        {"iops": row.number("write_iops", 1e8), **row.latencies("write_")},
        row.given("waf", 1000),
    )


def _sequential(row: _Row) -> SequentialWrites:
    size = round(row.number("block_kib", 1 << 14) * 1024)
    iops = row.number("write_mb_s", 1e6) * 1e6 / size
    return SequentialWrites(
        size,
        round(row.number("iodepth", 65536)),
        row.place,
        {"iops": iops, **row.latencies("")},
    )


def _mixed(row: _Row) -> ReadsBesideWrites:
    served = row.number("write_iops", 1e8) + row.number("read_iops", 1e8)
    loader = row.number("load_thread_iops", 1e8)
    return ReadsBesideWrites(
        row.number("offered_iops"),
        loader,
        row.place,
        {"iops": served, **row.latencies("read_", "mean_us")},
        saturated=served < 0.97 * ReadsBesideWrites.offered_by(loader),
        write_us=row.given("write_p50_us"),
    )
