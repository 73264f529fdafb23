"""A result's small tables: distributions, and the run interval by interval.

Each is a dictionary of columns, which a data frame can be made from.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ..support.sizes import MB, PS_PER_S

Table = dict[str, list[Any]]

PS_PER_US = 1e6
_MOST_BINS = 64


def outputs(
    series: Mapping[str, Any], host: Mapping[str, Any]
) -> dict[str, Table]:
    """`series` has the model's cells by table, column and row."""
    tables = {
        name: {column: list(cells.values()) for column, cells in table.items()}
        for name, table in series.items()
    }
    made = {}
    if "percentiles" in tables:
        made["latency_percentiles"] = _percentiles(tables["percentiles"], host)
        made["latency_histogram"] = _histogram(tables["bands"])
        made["history"] = _history(tables["history"])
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
    ends = totals["end"]
    kept = list(range(len(ends)))
    # A very short last interval joins the one before, as its rate would be
    # noise.
    if len(ends) > 1 and ends[-1] - ends[-2] < ends[0] / 2:
        del kept[-2]
    steps = {
        name: [
            max(0, b - a) for a, b in pairwise([0, *(column[i] for i in kept)])
        ]
        for name, column in totals.items()
    }

    def ratio(above: str, below: str, unit: float, none: Any) -> list[Any]:
        return [
            _rounded(top / bottom / unit) if bottom else none
            for top, bottom in zip(steps[above], steps[below], strict=True)
        ]

    return {
        "end_s": [ends[i] / PS_PER_S for i in kept],
        "iops": ratio("completed", "end", 1 / PS_PER_S, 0.0),
        "read_mb_per_s": ratio("bytes_read", "end", MB / PS_PER_S, 0.0),
        "write_mb_per_s": ratio("bytes_written", "end", MB / PS_PER_S, 0.0),
        "latency_us": ratio("latency", "completed", PS_PER_US, None),
        "waf": ratio("bytes_programmed", "bytes_written", 1, None),
        "bytes_written": steps["bytes_written"],
        "bytes_programmed": steps["bytes_programmed"],
    }


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")
