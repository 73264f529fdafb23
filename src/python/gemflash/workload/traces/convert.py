"""Writes a trace, in order of time, in another format."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...support.errors import InputError
from ...support.files import replacing
from .records import OPS, READ, SECTOR, WRITE, Records
from .trace import Trace

_Columns = dict[str, Any]


def _columns(trace: Trace) -> Iterator[_Columns]:
    scan = trace.scan()
    assert scan.spool
    start = np.uint64(
        0 if scan.reading.from_zero else scan.totals.first // 1000
    )
    numbers = np.zeros(len(scan.reading.devices), "u4")
    if not scan.reading.lists_jobs:
        numbers[scan.devices()] = range(len(scan.devices()))
    records: Records
    for records in scan.spool.in_order():
        timed = {"time_ns": records["ns"] - start} if scan.timed else {}
        placed = {"handle": records["handle"]} if scan.totals.placed else {}
        yield timed | {
            "device": numbers[records["device"]],
            "op": np.array(OPS)[records["op"]],
            "offset_bytes": records["offset"],
            "size_bytes": records["bytes"],
            "fua": records["fua"],
            **placed,
        }


def _rows(pattern: str, *columns: Any) -> bytes:
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return "".join(pattern % row for row in rows).encode()


def _csv(file: IO[bytes], batches: Iterator[_Columns]) -> None:
    for index, columns in enumerate(batches):
        if index == 0:
            file.write(",".join(columns).encode() + b"\n")
        pattern = ",".join(["%s"] * len(columns)) + "\n"
        file.write(_rows(pattern, *columns.values()))


def _parquet(file: IO[bytes], batches: Iterator[_Columns]) -> None:
    import pyarrow.parquet

    first = pyarrow.table(next(batches))
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for columns in batches:
            writer.write_table(pyarrow.table(columns))


def _five_columns(file: IO[bytes], batches: Iterator[_Columns]) -> None:
    for columns in batches:
        moves = np.isin(columns["op"], (OPS[READ], OPS[WRITE]))
        kept = {name: values[moves] for name, values in columns.items()}
        first = kept["offset_bytes"] // SECTOR
        end = (
            kept["offset_bytes"] + kept["size_bytes"] + SECTOR - 1
        ) // SECTOR
        sectors = (end - first) * (kept["size_bytes"] > 0)
        reads = kept["op"] == OPS[READ]
        values = (kept["time_ns"], kept["device"], first, sectors, reads)
        file.write(_rows("%d %d %d %d %d\n", *values))


def _iolog(file: IO[bytes], batches: Iterator[_Columns]) -> None:
    opened: set[int] = set()
    for columns in batches:
        timed = "time_ns" in columns
        if not opened:
            file.write(b"fio version %d iolog\n" % (3 if timed else 2))
        # Plain names, so that the log can never aim fio at a real device.
        for device in sorted(set(columns["device"].tolist()) - opened):
            opened.add(device)
            for action in (b"add", b"open"):
                file.write(b"0 " * timed + b"disk%d %s\n" % (device, action))
        times = [columns["time_ns"] // 1000] if timed else []
        ops = np.where(columns["op"] == "flush", "sync", columns["op"])
        values = (ops, columns["offset_bytes"], columns["size_bytes"])
        pattern = "%d " * timed + "disk%d %s %d %d\n"
        file.write(_rows(pattern, *times, columns["device"], *values))


WRITERS: dict[str, Callable[[IO[bytes], Iterator[_Columns]], None]] = {
    "csv": _csv,
    "parquet": _parquet,
    "ascii-ns-sectors": _five_columns,
    "fio-iolog": _iolog,
}
_SUFFIXES = {
    ".csv": "csv",
    ".parquet": "parquet",
    ".trace": "ascii-ns-sectors",
    ".ascii": "ascii-ns-sectors",
    ".iolog": "fio-iolog",
}


def _losses(trace: Trace, kind: str) -> list[str]:
    facts = trace.describe()
    lost = {
        "ascii-ns-sectors": ("trims", "flushes", "fua", "unaligned", "placed"),
        "fio-iolog": ("fua", "placed"),
    }.get(kind, ())
    fates = {
        "trims": "trims are left out",
        "flushes": "flushes are left out",
        "fua": "writes lose their FUA mark",
        "placed": "writes lose their placement handle",
        "unaligned": "requests are widened to whole sectors",
    }
    return [
        f"in {kind}, {facts[key]:,} {fates[key]}" for key in lost if facts[key]
    ]


def convert(
    trace: Trace,
    output: str | os.PathLike[str],
    kind: str | None = None,
    *,
    progress: bool = False,
) -> list[str]:
    """Writes `output`, and returns what its format could not hold."""
    path = Path(output)
    kind = kind or _SUFFIXES.get(path.suffix.lower())
    if kind not in WRITERS:
        raise InputError(
            f"{path}: cannot tell which format to write; give --to with one "
            f"of {', '.join(WRITERS)}"
        )
    trace.refuse_to_overwrite(path)
    scan = trace.scan(progress=progress)
    if scan.reading.time_doubt:
        raise InputError(f"{trace.name}: {scan.reading.time_doubt}")
    if kind == "ascii-ns-sectors" and not scan.timed:
        raise InputError(
            f"{trace.name}: it has no times, which {kind} needs; write csv"
        )
    if scan.totals.for_zones and kind not in ("csv", "parquet"):
        raise InputError(
            f"{trace.name}: {kind} has no commands for zones; write csv"
        )
    with replacing(path) as partial, partial.open("wb") as file:
        WRITERS[kind](file, _columns(trace))
    return _losses(trace, kind)
