"""Writes rows as CSV, Parquet, JSON or text."""

import csv
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...support.errors import InputError
from ...support.files import replacing
from ...support.opening import shown
from ...support.tables import columns
from .axes import label_text
from .summary import INTERVAL, Row

SUFFIXES = (".csv", ".parquet", ".json")
# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def check_output(file: str | os.PathLike[str]) -> Path:
    path = Path(file)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{file}: end the name in one of {', '.join(SUFFIXES)}"
        )
    if path.exists() and not path.is_file():
        raise InputError(f"{file} is not a plain file; name one")
    return path


def _inert(cell: Any) -> Any:
    """Quotes text that a spreadsheet would run as a formula."""
    text = isinstance(cell, str)
    risky = text and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def _storable(cell: Any) -> Any:
    """Escapes bytes that are not UTF-8, which a file's name may hold."""
    if isinstance(cell, str):
        return cell.encode(errors="backslashreplace").decode()
    return cell


def _write_parquet(by_name: Mapping[str, list[Any]], file: Path) -> None:
    import pyarrow.parquet

    def typed(name: str, cells: list[Any]) -> Any:
        if name == "seed":
            return pyarrow.array(cells, pyarrow.uint64())
        empty = all(cell is None for cell in cells)
        return pyarrow.array(cells, pyarrow.float64() if empty else None)

    table = {name: typed(name, cells) for name, cells in by_name.items()}
    pyarrow.parquet.write_table(pyarrow.table(table), file)


def write(rows: Sequence[Row], file: str | os.PathLike[str]) -> None:
    """In the format that the file's name ends in."""
    path = check_output(file)
    names = dict.fromkeys(name for row in rows for name in row)
    by_name = {n: [_storable(row.get(n)) for row in rows] for n in names}
    with replacing(path) as partial:
        if path.suffix.lower() == ".json":
            partial.write_text(json.dumps(rows, indent=2, allow_nan=False))
        elif path.suffix.lower() == ".parquet":
            _write_parquet(by_name, partial)
        else:
            with partial.open("w", newline="", encoding="utf-8") as opened:
                lines: list[Any] = [
                    names,
                    *zip(*by_name.values(), strict=True),
                ]
                csv.writer(opened).writerows(map(_inert, x) for x in lines)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _cell(row: Row, name: str) -> str:
    value = row.get(name)
    if name == "pareto":
        return "*" if value else ""
    if value is None:
        return "-"
    if name + INTERVAL not in row:
        return f"{value:g}" if name == "cost" else shown(label_text(value))
    half = row[name + INTERVAL]
    if half is None:
        return _number(value)
    return f"{_number(value)} +- {_number(float(f'{half:.2g}'))}"


def as_text(rows: Sequence[Row], names: Iterable[str]) -> str:
    head = list(names)
    return columns([head, *([_cell(r, name) for name in head] for r in rows)])
