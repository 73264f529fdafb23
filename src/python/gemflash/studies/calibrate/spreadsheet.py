"""Measurements as CSV: a row for each workload."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from ...support.errors import InputError
from ...support.opening import shown
from ...workload import Job
from .point import FIGURES, Point

_OTHER_NAMES = {
    "workload": "rw",
    "block_size_bytes": "bs",
    "block_size": "bs",
    "queue_depth": "iodepth",
    "mean_lat_us": "mean_us",
    "p99_9_us": "p999_us",
}
_NEEDED = ("rw", "bs", "iodepth", "iops")
_JOB_KEYS = ("rw", "bs", "iodepth", "numjobs", "rwmixread", "rate_iops")
DELIMITERS = ",;\t|"
EMPTY = ("", "-", "na", "n/a", "nan", "null")

Row = tuple[int, list[str]]


def points_of_csv(text: str, name: str) -> list[Point]:
    for delimiter in DELIMITERS:
        rows = rows_of(text, delimiter, name)
        for line, cells in rows:
            header = list(map(column_named, cells))
            lacking = [key for key in _NEEDED if key not in header]
            if not lacking:
                return _points(header, list(rows), name, line)
            if len(lacking) == 1:
                names = [n for n, k in _OTHER_NAMES.items() if k in lacking]
                raise InputError(
                    f"{name}:{line}: the header lacks the column "
                    f"{[*names, *lacking][0]}"
                )
    raise InputError(
        f"{name}: found neither fio's JSON nor a CSV header; run fio with "
        "--output-format=json, or name the columns workload, "
        "block_size_bytes, queue_depth and iops"
    )


def rows_of(text: str, delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"{name}:{reader.line_num}: not CSV: {error}"
        ) from None


def column_named(cell: str) -> str:
    name = "_".join(re.findall(r"[a-z0-9]+", cell.lower()))
    return _OTHER_NAMES.get(name, name)


def _points(
    header: list[str], rows: list[Row], name: str, line: int
) -> list[Point]:
    refuse_thousands_points(rows, name)
    known = (*_JOB_KEYS, *FIGURES)
    if twice := [column for column in known if header.count(column) > 1]:
        raise InputError(f"{name}:{line}: two columns give {twice[0]}")
    width = max(header.index(column) for column in known if column in header)
    points = []
    for number, cells in rows:
        if list(map(column_named, cells)) == header:
            continue
        if len(cells) <= width or any(cells[len(header) :]):
            raise InputError(
                f"{name}:{number}: it has {len(cells)} cells, but the header "
                f"has {len(header)}"
            )
        row = {
            column: cell
            for column, cell in zip(header, cells, strict=False)
            if cell.lower() not in EMPTY
        }
        points.append(_point(row, f"{name}:{number}"))
    if not points:
        raise InputError(f"{name}: it has no row below its header")
    if others := [c for c in header if c and c not in known]:
        points[0].notes.append(
            f"{name}: ignored the columns {shown(', '.join(others))}"
        )
    return points


def _point(row: Mapping[str, str], place: str) -> Point:
    if lacking := [column for column in _NEEDED if column not in row]:
        raise InputError(f"{place}: {lacking[0]}: the cell is empty")
    # A spreadsheet may write a whole number as 4096.0.
    keys = {
        key: re.sub(r"[.,]0{1,2}$", "", shown(row[key]))
        for key in _JOB_KEYS
        if key in row
    }
    if not re.fullmatch(r"\d+ ?([kKmM]i?)?[bB]?", keys["bs"]):
        raise InputError(
            f"{place}: bs: cannot read '{keys['bs']}'; write a size "
            "such as 4096 or 4k"
        )
    keys["bs"] = re.sub("[ ib]", "", keys["bs"].lower())
    return Point(
        Job(places={"": place}, **keys),
        latency_of=None,
        place=place,
        **{
            figure: number_in(row[figure], f"{place}: {figure}")
            for figure in FIGURES
            if figure in row
        },
    )


def refuse_thousands_points(rows: list[Row], name: str) -> None:
    """Where a comma marks decimals, 3.576 is no small number."""
    cells = [(line, cell) for line, row in rows for cell in row]
    if not any(re.fullmatch(r"[\d.]+,\d+", cell) for _, cell in cells):
        return
    for line, cell in cells:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
            raise InputError(
                f"{name}:{line}: the point of {cell} may mark thousands, as "
                "other numbers have commas; write the number without one"
            )


def number_in(text: str, place: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"{place}: the comma of {text} may mark thousands or decimals; "
            "write the number without one"
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(
            f"{place}: cannot read '{shown(text)}'; write a plain number"
        ) from None
