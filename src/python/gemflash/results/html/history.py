"""The section on throughput, latency and collection over time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, cycle
from typing import Any

from . import charts
from .charts import COLOURS, MICRO, Trace
from .markup import Html
from .run import Run
from .wording import lacking

_HISTORY = "series.history"
_JOBS = "series.job_history"
_PERCENTILES = {
    "median": "p50_us",
    "99th": "p99_us",
    "99.9th": "p999_us",
    "slowest": "max_us",
}
_UNITS = (("s", 1.0), ("ms", 1e-3), (f"{MICRO}s", 1e-6))


class _Clock:
    """Draws intervals along an axis whose unit suits the longest run."""

    def __init__(self, runs: Sequence[Run]) -> None:
        longest = max(run.number("seconds") for run in runs)
        self._unit, self._seconds = next(
            (unit for unit in _UNITS if longest >= 2 * unit[1]), _UNITS[-1]
        )

    def steps(
        self, run: Run, values: list[Any], name: str = "", colour: str = ""
    ) -> Trace:
        """Each value holds through its interval; a None leaves a gap."""
        [ends] = run.table(_HISTORY, "end_s")
        edges = [0, *(end / self._seconds for end in ends)]
        return charts.line(
            *(name or run.name, colour or run.colour),
            [edges[at + side] for at in range(len(ends)) for side in (0, 1)],
            [value for value in values for _ in range(2)],
        )

    def chart(
        self,
        title: str,
        unit: str,
        traces: list[Trace],
        caption: str = "",
        *,
        spiky: bool = False,
    ) -> Html:
        return charts.chart(
            title,
            traces,
            caption=caption,
            xaxis=charts.axis(f"simulated time, {self._unit}"),
            yaxis=charts.wide_axis(
                unit, charts.coordinates(traces, "y"), rangemode="tozero"
            )
            if spiky
            else charts.from_zero(unit),
        )


def _column(run: Run, name: str, *, gaps: bool = False) -> list[Any]:
    column: list[Any] = run.table(_HISTORY, "end_s", name, gaps=name * gaps)[1]
    return column


def _throughput(clock: _Clock, runs: Sequence[Run]) -> Iterator[Trace]:
    for run in runs:
        rates = {
            f"{kind}s": _column(run, f"{kind}_mb_per_s")
            for kind in ("read", "write")
        }
        if len(runs) > 1:
            both = zip(*rates.values(), strict=True)
            yield clock.steps(run, list(map(sum, both)))
            continue
        for (name, values), colour in zip(
            rates.items(), COLOURS, strict=False
        ):
            if any(values):
                yield clock.steps(run, values, name, colour)


def _amplification(clock: _Clock, runs: Sequence[Run]) -> Iterator[Trace]:
    for run in runs:
        each = _column(run, "waf", gaps=True)
        if len(runs) > 1:
            yield clock.steps(run, each)
            continue
        totals = zip(
            accumulate(_column(run, "bytes_programmed")),
            accumulate(_column(run, "bytes_written")),
            strict=True,
        )
        so_far = [flash / host if host else None for flash, host in totals]
        yield clock.steps(run, each, "each interval", COLOURS[1])
        yield clock.steps(run, so_far, "so far", "#30363d")


def _percentiles(clock: _Clock, runs: Sequence[Run]) -> Iterator[Trace]:
    """Of one run all, and of several the 99th."""
    for run in runs:
        if len(runs) > 1:
            yield clock.steps(run, _column(run, "p99_us", gaps=True))
            continue
        for (name, column), colour in zip(
            _PERCENTILES.items(), COLOURS, strict=False
        ):
            yield clock.steps(
                run, _column(run, column, gaps=True), name, colour
            )


def _by_job(clock: _Clock, run: Run, column: str) -> list[Trace]:
    jobs, values = run.table(_JOBS, "job", column, gaps=column)
    names = [run.text(cell) for cell in run.items(f"{_JOBS}.name")]
    intervals = len(_column(run, "iops"))
    if len(jobs) % intervals or len(names) != len(jobs):
        raise run.damaged(_JOBS, "does not match the history")
    firsts = range(0, len(jobs), intervals)
    return [
        clock.steps(run, values[at : at + intervals], names[at], colour)
        for at, colour in zip(firsts, cycle(COLOURS))
    ]


def _details(clock: _Clock, runs: Sequence[Run]) -> Iterator[Html]:
    """What an earlier release's history lacks."""
    if runs := [run for run in runs if run.has(f"{_HISTORY}.free_groups")]:
        title = "Latency percentiles" if len(runs) == 1 else "99th percentile"
        tails = list(_percentiles(clock, runs))
        yield clock.chart(title, f"{MICRO}s", tails, spiky=True)
    if writers := [run for run in runs if run.has("waf")]:
        free = [
            clock.steps(run, _column(run, "free_groups")) for run in writers
        ]
        yield clock.chart("Free groups", "at each interval's end", free)
    for run in runs:
        if run.has(_JOBS):
            of = f": {run.name}" * (len(runs) > 1)
            rates, tails = (_by_job(clock, run, c) for c in ("iops", "p99_us"))
            yield clock.chart(f"Requests by job{of}", "IOPS", rates)
            yield clock.chart(
                f"99th percentile by job{of}", f"{MICRO}s", tails, spiky=True
            )


def over_time(runs: Sequence[Run]) -> Iterator[Html]:
    served = [run for run in runs if run.number("requests.completed")]
    known = [run for run in served if run.has(_HISTORY)]
    if known:
        clock = _Clock(known)
        rates = [clock.steps(run, _column(run, "iops")) for run in known]
        latencies = [
            clock.steps(run, _column(run, "latency_us", gaps=True))
            for run in known
        ]
        figures = [
            clock.chart("Throughput", "MB/s", list(_throughput(clock, known))),
            clock.chart("Requests completed", "IOPS", rates),
            clock.chart("Mean latency", f"{MICRO}s", latencies, spiky=True),
        ]
        if writers := [run for run in known if run.has("waf")]:
            figures.insert(
                1,
                clock.chart(
                    "Write amplification",
                    "flash bytes per host byte",
                    list(_amplification(clock, writers)),
                    "What is programmed in a pause counts in the interval "
                    "before it, and the final flush in the last.",
                    spiky=True,
                ),
            )
        yield charts.grid(*figures, *_details(clock, known))
    yield lacking(served, known, "the history")
