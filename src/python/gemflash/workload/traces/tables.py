"""Reads requests from arrays, data frames, tuples and Parquet files."""

from collections.abc import Iterator, Mapping
from typing import IO, Any, NoReturn

import numpy as np

from ...support.errors import InputError
from .columns import (
    ADDRESS_UNITS,
    REQUIRED,
    TIME_UNITS,
    Column,
    chooses_time,
    chosen_columns,
    may_be_latency,
    named_columns,
    sounds_like_time,
    unit_named,
)
from .records import (
    APPEND,
    FLUSH,
    LARGEST_TRANSFER,
    LAST_ADDRESS,
    OPS,
    READ,
    RECORD,
    WRITE,
    Batch,
    Batches,
    Reading,
    Records,
)
from .source import TraceSource

_ROWS_AT_A_TIME = 1 << 16
_TUPLE = ("seconds", "op", "offset", "bytes", "fua")
_UNKNOWN_OP = len(OPS)
_OP_WORDS = {
    word: op
    for op, words in enumerate(
        ("read r", "write w", "trim t discard d", "flush f sync")
    )
    for word in words.split()
}
_OP_WORDS |= {word: op for op, word in enumerate(OPS)}
_OP_WORDS |= {
    word: OPS.index(f"zone_{word}") for word in ("append", "reset", "finish")
}
_UNKNOWN_HANDLE = 0xFFFF


def read_table(trace: TraceSource, reading: Reading) -> Batches:
    columns = _columns_of(trace.source)
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError("requests: the columns differ in length; even them")
    table = _Table(trace, reading, list(columns), "table")
    reading.from_zero = True
    for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        yield table.batch([values[rows] for values in columns.values()])


def read_parquet(
    file: IO[bytes], trace: TraceSource, reading: Reading
) -> Batches:
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(file)
        names = parquet.schema_arrow.names
        table = _Table(trace, reading, names, "parquet")
        reading.from_zero = "log_version" in names
        for rows in parquet.iter_batches(_ROWS_AT_A_TIME):
            yield table.batch(
                [each.to_numpy(zero_copy_only=False) for each in rows.columns]
            )
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(
            f"{trace.name}: the Parquet file is damaged ({error}); make or "
            "fetch it again"
        ) from None


def _columns_of(source: Any) -> dict[str, Any]:
    names = (
        list(source)
        if isinstance(source, Mapping)
        else getattr(source, "column_names", None)
        or list(getattr(source, "columns", ()))
        or getattr(getattr(source, "dtype", None), "names", None)
    )
    if names:
        return {str(name): np.asarray(source[name]) for name in names}
    try:
        columns = list(zip(*source, strict=True))
    except (TypeError, ValueError):
        columns = []
    if len(columns) not in (4, 5):
        raise InputError(
            "the workload is not understood; give a Job, a Trace, a table "
            "with named columns, or (seconds, op, offset, bytes) tuples"
        )
    return dict(zip(_TUPLE, map(np.asarray, columns), strict=False))


def _settle_clock(columns: dict[str, Column], names: list[str]) -> list[str]:
    if "time" in columns and may_be_latency(names[columns["time"].position]):
        name = names[columns["time"].position]
        return [
            f"its times are taken from the column {name}, which may be a "
            "latency; --columns time=NAME settles it"
        ]
    unused = [] if "time" in columns else list(filter(sounds_like_time, names))
    return [
        f"the column {name} may hold its times, but is not used; if it does, "
        f"give --columns time={name}"
        for name in unused[:1]
    ]


class _Table:
    """Times are in seconds and addresses in bytes, unless named otherwise."""

    def __init__(
        self, trace: TraceSource, reading: Reading, names: list[str], kind: str
    ) -> None:
        self._trace, self._reading, self._names = trace, reading, names
        self._rows = 0
        self._good: Any = None
        self._columns = columns = (
            chosen_columns(trace.columns, names)
            if trace.columns
            else named_columns(names)
        )
        if "log_version" in names and "job" in names:
            columns["device"] = Column(names.index("job"))
            reading.lists_jobs = True
        if not (trace.columns and chooses_time(trace.columns)):
            reading.warnings += _settle_clock(columns, names)
        if missing := [role for role in REQUIRED if role not in columns]:
            raise InputError(
                f"{trace.name}: none of the columns {', '.join(names)} is "
                f"the {missing[0]}; rename one, or use --columns "
                f"{missing[0]}=NAME"
            )
        address = unit_named("address-unit", trace.address_unit)
        reading.format = kind
        reading.devices = reading.devices or [""]
        reading.address_unit = address or columns["offset"].unit or "bytes"
        reading.size_unit = (
            unit_named("size-unit", trace.size_unit)
            or columns["size"].unit
            or address
            or "bytes"
        )
        if "time" in columns:
            reading.time_unit = (
                unit_named("time-unit", trace.time_unit)
                or columns["time"].unit
                or "s"
            )

    def batch(self, arrays: list[Any]) -> Batch:
        given = {
            role: arrays[column.position]
            for role, column in self._columns.items()
        }
        reading = self._reading
        records = np.zeros(len(given["op"]), RECORD)
        self._good = np.ones(len(records), bool)
        records["op"] = op = self._ops(given["op"])
        for role, field, unit in (
            ("offset", "offset", reading.address_unit),
            ("size", "bytes", reading.size_unit),
        ):
            values = np.where(op == FLUSH, 0, self._numbers(given[role]))
            scale = ADDRESS_UNITS[unit]
            fit = (values >= 0) & (values < LAST_ADDRESS // scale // 2)
            fit &= np.where(fit, values, 0) % 1 == 0
            self._require(fit, role, given, "a whole number, 0 or more")
            records[field] = np.where(fit, values, 0).astype("u8") * scale
        span = records["offset"] % 512 + records["bytes"]
        writes = (op == WRITE) | (op == APPEND)
        small = ~(writes | (op == READ)) | (span <= LARGEST_TRANSFER)
        self._require(small, "size", given, "at most 1 GiB")
        if "time" in given:
            self._set_times(records, given)
        if "fua" in given:
            records["fua"] = (self._numbers(given["fua"]) > 0) & writes
        if "handle" in given:
            records["handle"] = self._handles(given["handle"]) * writes
        if "device" in given:
            records["device"] = self._devices(given)
        self._rows += len(records)
        reading.skipped_lines += int(np.count_nonzero(~self._good))
        return Batch(records[self._good])

    def _refuse(self, problem: str) -> NoReturn:
        raise InputError(f"{self._trace.name}: {problem}")

    def _require(
        self, fit: Any, role: str, given: dict[str, Any], wanted: str
    ) -> None:
        self._good &= fit
        if not (fit.all() or self._trace.skip_bad_lines):
            row = int(np.argmin(fit))
            self._refuse(
                f"row {self._rows + row} (from 0): the {role} is "
                f"'{given[role][row]}' and must be {wanted}; mend the row, "
                "or use --skip-bad-lines"
            )

    @staticmethod
    def _numbers(values: Any) -> Any:
        """NaN stands for whatever is not a number."""
        if values.dtype.kind in "iuf":
            return values

        def each() -> Iterator[float]:
            for value in values.tolist():
                try:
                    yield float(value)
                except (TypeError, ValueError, OverflowError):
                    yield np.nan

        return np.fromiter(each(), "f8", len(values))

    def _handles(self, values: Any) -> Any:
        """Whatever is no number of a handle becomes one that no drive has."""
        numbers = self._numbers(values)
        known = (numbers >= 0) & (numbers < _UNKNOWN_HANDLE)
        blank = np.isin(values.astype(str), ("", "nan", "None"))
        return np.select([blank, known], [0, numbers], _UNKNOWN_HANDLE)

    def _ops(self, values: Any) -> Any:
        if values.dtype.kind in "biuf":
            flag = self._trace.read_flag
            flag = self._columns["op"].read_flag if flag is None else flag
            if flag is None:
                self._refuse(
                    "cannot tell whether an op of 1 is a read or a write; "
                    "use words, or give --read-flag 1 or --read-flag 0"
                )
            self._reading.read_flag = flag
            cases = [values == flag, values == 1 - flag]
            ops = np.select(cases, [READ, WRITE], _UNKNOWN_OP)
        else:
            words, where = np.unique(values.astype(str), return_inverse=True)
            ops = np.array(
                [
                    _OP_WORDS.get(word.strip().lower(), _UNKNOWN_OP)
                    for word in words
                ]
            )[where]
        wanted = "read, write, trim, flush or a zone's command"
        self._require(ops != _UNKNOWN_OP, "op", {"op": values}, wanted)
        return ops

    def _set_times(self, records: Records, given: dict[str, Any]) -> None:
        values = given["time"]
        if values.dtype.kind in "mM":
            values = values.astype(f"{values.dtype.kind}8[ns]").view("i8")
            self._reading.time_unit = "ns"
        scale = TIME_UNITS[self._reading.time_unit or "s"]
        values = self._numbers(values)
        fit = (values >= 0) & (values < 1.8e22 / scale)
        self._require(fit, "time", given, "0 or more, and under 500 years")
        values = np.where(fit, values, 0)
        if values.dtype.kind == "f":
            # Scale the whole part and the fraction separately, or a date would
            # lose its last digits.
            fraction, whole = np.modf(values.astype("f8"))
            ps = np.rint(fraction * scale).astype("u8")
        else:
            whole, ps = values, np.zeros(len(values), "u8")
        if scale < 1000:
            whole, rest = np.divmod(whole, 1000)
            ps, scale = ps + rest.astype("u8"), 1000
        records["ns"] = whole.astype("u8") * (scale // 1000) + ps // 1000
        records["ps"] = ps % 1000

    def _devices(self, given: dict[str, Any]) -> Any:
        names = given["device"].astype(str)
        if "host" in given:
            host = np.char.add(given["host"].astype(str), ":")
            names = np.char.add(host, names)
        distinct, where = np.unique(names, return_inverse=True)
        devices = self._reading.devices
        known = {name: index for index, name in enumerate(devices)}
        indices = [known.setdefault(str(n), len(known)) for n in distinct]
        devices[:] = known
        return np.array(indices)[where]
