"""From result documents to tables: one row a run, or one for all its seeds.

A metric is the dotted path of a number in a result, as in "latency_us.p99".
"""

import difflib
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...support.errors import InputError
from ..designs import undominated

Document = Mapping[str, Any]
Row = dict[str, Any]

ENERGY = "energy_per_request_j"
COST_PER_TB = "cost_per_tb"
METRICS = (
    *("iops", "mb_per_s", "latency_us.mean", "latency_us.p50"),
    *("latency_us.p99", "latency_us.p999", "latency_us.max", "waf"),
    *("energy_j", ENERGY, "requests.failed"),
)
# Added to a metric's name, for the half-width of its confidence interval.
INTERVAL = "_ci95"
_RATES = ("iops", "mb_per_s")


def figure(document: Document, metric: str) -> float | None:
    """None if the result has no such number."""
    if metric == ENERGY:
        completed = document["requests"]["completed"]
        return document["energy_j"] / completed if completed else None
    found: Any = document
    for name in metric.split("."):
        if isinstance(found, list):
            found = {str(at): item for at, item in enumerate(found)}
        found = found.get(name) if isinstance(found, Mapping) else None
    return found if isinstance(found, int | float) else None


def _paths(tree: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(tree, list | dict):
        items = tree.items() if isinstance(tree, dict) else enumerate(tree)
        for name, item in items:
            yield from _paths(item, f"{prefix}{name}.")
    elif not isinstance(tree, str):
        yield prefix[:-1]


def check_metrics(metrics: Iterable[str], sample: Document) -> None:
    known = [*_paths(dict(sample)), ENERGY]
    for metric in metrics:
        if metric not in known:
            near = difflib.get_close_matches(metric, known, 1, 0.3)
            raise InputError(
                f"metric {metric}: a result has no such number; "
                f"did you mean {near[0] if near else 'latency_us.p99'}?"
            )


def performance_sign(metric: str) -> int:
    """-1 for a rate and 1 for a latency, so that lower is always better."""
    if metric.rpartition(".")[2] in _RATES:
        return -1
    if "latency_us." not in metric:
        raise InputError(
            f"performance: cannot rank by {metric}; use iops, mb_per_s or a "
            "latency such as latency_us.p99"
        )
    return 1


def default_performance(documents: Iterable[Document]) -> str:
    """What to rank by: latency if the workload fixes the rate, else IOPS."""
    timed = any(document.get("offered_iops") for document in documents)
    return "latency_us.p99" if timed else "iops"


def interval(values: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval, by Student's t."""
    if len(values) < 2:
        return None
    from scipy.special import stdtrit

    error = statistics.stdev(values) / math.sqrt(len(values))
    return float(stdtrit(len(values) - 1, 0.975)) * error


def _cost(document: Document) -> float:
    if "cost" in document:
        return float(document["cost"])
    from ...drive import Drive
    from ...extension.chosen import as_shipped
    from ..designs import cost

    return cost(Drive(settings=as_shipped(document["drive"])), {})


def run_rows(
    documents: Iterable[Document], metrics: Sequence[str] = METRICS
) -> list[Row]:
    """For each result: the varied values, `seed`, `cost` and the metrics."""
    return [
        {
            **document.get("point", {}),
            "seed": document["seed"],
            "cost": _cost(document),
            **{metric: figure(document, metric) for metric in metrics},
        }
        for document in documents
    ]


def design_of(document: Document) -> dict[str, Any]:
    """The varied values, but for the seed."""
    return {k: v for k, v in document.get("point", {}).items() if k != "seed"}


def _is_choice(key: str) -> bool:
    """Whether a key is part of the design, not the workload or the wear."""
    return key == "drive" or ("." in key and not key.startswith("wear."))


def _grouped(
    items: Iterable[Any], values: Callable[[Any], Mapping[str, Any]]
) -> list[list[Any]]:
    groups: dict[object, list[Any]] = {}
    for item in items:
        groups.setdefault(frozenset(values(item).items()), []).append(item)
    return list(groups.values())


def _row(runs: list[Document], metrics: Iterable[str]) -> Row:
    row = {**design_of(runs[0]), "seeds": len(runs), "cost": _cost(runs[0])}
    # A user's own documents may have no capacity, and then all are alike.
    capacity = (
        figure(runs[0], "capacity.zones.usable_bytes")
        or figure(runs[0], "capacity.capacity_bytes")
        or 1e12
    )
    row[COST_PER_TB] = row["cost"] * 1e12 / capacity
    for metric in metrics:
        figures = [figure(run, metric) for run in runs]
        values = [value for value in figures if value is not None]
        row[metric] = statistics.fmean(values) if values else None
        row[metric + INTERVAL] = interval(values)
    return row | {"pareto": False}


def summarise(
    documents: Iterable[Document],
    metrics: Sequence[str] = METRICS,
    performance: str | None = None,
) -> list[Row]:
    """A row for each set of results that differ only in their seed.

    It has the varied values, `seeds`, `cost`, `cost_per_tb` of usable
    capacity, each metric's mean and METRIC_ci95, and `pareto`: no other drive
    under the same workload and wear is better in `performance`, cost per TB or
    energy and as good in the other two.
    """
    documents = list(documents)
    ranked = performance or default_performance(documents)
    sign = performance_sign(ranked)
    wanted = dict.fromkeys([*metrics, ranked, ENERGY, "requests.failed"])
    groups = _grouped(documents, design_of)
    rows = [_row(runs, wanted) for runs in groups]
    conditions = {
        key
        for runs in groups
        for key in design_of(runs[0])
        if not _is_choice(key)
    }
    # Designs with failed requests are left off the front: failing is quick and
    # uses no energy.
    sound = [
        row
        for row in rows
        if None not in (row[ranked], row[ENERGY])
        and not row["requests.failed"]
    ]
    for rivals in _grouped(sound, lambda r: {k: r.get(k) for k in conditions}):
        for row in undominated(
            rivals, lambda r: (sign * r[ranked], r[COST_PER_TB], r[ENERGY])
        ):
            row["pareto"] = True
    return rows


def pareto_front(
    documents: Iterable[Document],
    metrics: Sequence[str] = METRICS,
    performance: str | None = None,
) -> list[Row]:
    """The rows of `summarise` that are on the front."""
    rows = summarise(documents, metrics, performance)
    return [row for row in rows if row["pareto"]]
