"""A result's small tables: distributions, and the run interval by interval.

Each is a dictionary of columns, which a data frame can be made from.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..support.sizes import MB, PS_PER_S

Table = dict[str, list[Any]]

PS_PER_US = 1e6
LATENCY_POINTS = ("mean", "p50", "p99", "p999", "p9999", "max")
_MOST_BINS = 64


def outputs(
    series: Mapping[str, Any],
    host: Mapping[str, Any],
    name_of: Callable[[int], str] = str,
) -> dict[str, Table]:
    """`series` has the model's cells by table, column and row.

    `name_of` gives a tenant's name.
    """
    tables = {
        name: {column: list(cells.values()) for column, cells in table.items()}
        for name, table in series.items()
    }
    made = {}
    if "percentiles" in tables:
        made["latency_percentiles"] = _percentiles(tables["percentiles"], host)
        made["latency_histogram"] = _histogram(tables["bands"])
        made["history"] = _history(tables["history"])
    if "intervals" in tables:
        made["history"] |= _details(tables)
        if by_job := _job_history(tables, name_of):
            made["job_history"] = by_job
    if "wear" in tables:
        made["wear"] = tables["wear"]
    return made


def _percentiles(points: Table, host: Mapping[str, Any]) -> Table:
    counts = {"all": "completed", "read": "reads", "write": "writes"}
    return {
        "percent": [round(100 * share, 6) for share in points["share"]],
        **{
            f"{kind}_us": [time / PS_PER_US for time in points[kind]]
            for kind, count in counts.items()
            if host[count]
        },
    }


def _histogram(bands: Table) -> Table:
    """Merges the model's narrow bands of latency into at most 64 bins.

    A bin holds the latencies that share their leading bits, so bins widen with
    latency. Fewer bits are used until there are few enough bins.
    """
    for bits in range(5, 0, -1):
        bins: Counter[tuple[int, int]] = Counter()
        for start, count in zip(
            bands["start"], bands["requests"], strict=True
        ):
            shift = max(0, start.bit_length() - bits)
            leading = start >> shift
            bins[leading << shift, leading + 1 << shift] += count
        if len(bins) <= _MOST_BINS:
            break
    return {
        "from_us": [start / PS_PER_US for start, _ in bins],
        "to_us": [end / PS_PER_US for _, end in bins],
        "requests": list(bins.values()),
    }


def _history(totals: Table) -> Table:
    """Turns the model's running totals into a rate for each interval."""
    steps = {name: _steps(column) for name, column in totals.items()}

    def ratio(above: str, below: str, unit: float, none: Any) -> list[Any]:
        return [
            _rounded(top / bottom / unit) if bottom else none
            for top, bottom in zip(steps[above], steps[below], strict=True)
        ]

    return {
        "end_s": [end / PS_PER_S for end in totals["end"]],
        "iops": ratio("completed", "end", 1 / PS_PER_S, 0.0),
        "read_mb_per_s": ratio("bytes_read", "end", MB / PS_PER_S, 0.0),
        "write_mb_per_s": ratio("bytes_written", "end", MB / PS_PER_S, 0.0),
        "latency_us": ratio("latency", "completed", PS_PER_US, None),
        "waf": ratio("bytes_programmed", "bytes_written", 1, None),
        "bytes_written": steps["bytes_written"],
        "bytes_programmed": steps["bytes_programmed"],
    }


def _details(tables: Mapping[str, Table]) -> Table:
    """Each interval's percentiles, free groups and longest stage."""
    own = tables["intervals"]
    counts = _steps(tables["history"]["completed"])
    spent = {name: _steps(each) for name, each in tables["stages"].items()}

    def times(name: str, known: Sequence[float]) -> list[float | None]:
        return [
            _rounded(time / PS_PER_US) if any_ else None
            for time, any_ in zip(own[name], known, strict=True)
        ]

    def longest(row: int) -> str | None:
        stage = max(spent, key=lambda name: spent[name][row])
        return stage if spent[stage][row] else None

    return {
        **{
            f"{name}_us": times(name, counts)
            for name in ("p50", "p99", "p999", "max")
        },
        **{
            f"{name}_us": times(name, own[name])
            for name in ("read_p99", "write_p99")
        },
        "free_groups": own["free_groups"],
        "longest_stage": [longest(row) for row in range(len(counts))],
    }


def _job_history(
    tables: Mapping[str, Table], name_of: Callable[[int], str]
) -> Table:
    """A row for each job and interval; nothing for a run of one job."""
    tenants = {
        int(name.removeprefix("tenant_")): table
        for name, table in tables.items()
        if name.startswith("tenant_")
    }
    if len(tenants) < 2:
        return {}
    ends = tables["history"]["end"]
    rows = []
    for tenant, own in sorted(tenants.items()):
        name = name_of(tenant)
        places = {row: at for at, row in enumerate(own["row"])}
        for row, length in enumerate(_steps(ends)):
            at = places.get(row)
            per_second = PS_PER_S / length if length else 0
            figures = (
                (0.0, 0.0, None)
                if at is None
                else (
                    _rounded(own["completed"][at] * per_second),
                    _rounded(own["bytes"][at] * per_second / MB),
                    _rounded(own["p99"][at] / PS_PER_US),
                )
            )
            rows.append((tenant, name, ends[row] / PS_PER_S, *figures))
    columns = ("job", "name", "end_s", "iops", "mb_per_s", "p99_us")
    return dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True))


def _steps(totals: Sequence[float]) -> list[Any]:
    return [max(0, b - a) for a, b in pairwise([0, *totals])]


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")
