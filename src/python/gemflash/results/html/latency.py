"""The sections on latency: its distribution, its stages and its tail."""

import math
from collections.abc import Iterator, Mapping, Sequence

from . import charts
from .charts import COLOURS, MICRO, Part
from .markup import Html, figure_text, folded, note, table
from .run import Run
from .wording import findings, lacking

US = f"{MICRO}s"
# Each stage's name, colour, and what a request is doing in it.
_STAGES = {
    "host_queue": ("host queue", "#59636e", "waiting for a command slot"),
    "link": ("link", "#aab2bb", "crossing the host link"),
    "firmware": ("firmware", "#7d5bb5", "in the firmware"),
    "buffer": ("buffer", "#d068b0", "waiting in or for the write buffer"),
    "map": ("map", "#8a5a44", "looking up the map"),
    "die_wait": ("die wait", "#c23b4b", "waiting for a die"),
    "array": ("array", "#2a6fb0", "in the flash array"),
    "channel_wait": (
        *("channel wait", "#e07b1a"),
        "waiting for the channel, or for a ready die to be noticed",
    ),
    "channel": ("channel", "#7fb8e6", "crossing the channel"),
    "transfer": ("transfer", "#17a2b8", "in DMA, the interconnect and DRAM"),
    "ecc": ("ECC", "#2e9464", "in error correction"),
    "retry": ("retry", "#d9b310", "on reads that were retried or rebuilt"),
    "pacing": ("pacing", "#9bbf3b", "held back so that collection keeps up"),
}
_PARTS = {key: Part(*stage[:2]) for key, stage in _STAGES.items()}
_COUNTS = {"all": "completed", "read": "reads", "write": "writes"}
_POINTS = {"p50": 50, "p99": 99, "p999": 99.9, "p9999": 99.99}


def distribution(runs: Sequence[Run]) -> Iterator[Html]:
    runs = _served(runs)
    if not runs:
        yield note("No request was completed.")
        return
    binned = [run for run in runs if run.has("series.latency_histogram")]
    yield charts.grid(
        *([_histogram(binned)] if binned else []),
        *_percentile_charts(runs),
        charts.stacked(
            "Mean latency by stage",
            US,
            [(run.name, run.numbers("breakdown_us")) for run in runs],
            _PARTS,
        ),
    )
    yield _stage_table(runs, "breakdown_us")
    yield lacking(runs, binned, "a histogram, and all but a few percentiles")


def tail(runs: Sequence[Run]) -> Iterator[Html]:
    runs = _served(runs)
    known = [run for run in runs if run.has("tail_breakdown_us")]
    yield from findings(known, _tail_sentence, named=len(runs) > 1)
    if known:
        rows = [(run.name, run.numbers("tail_breakdown_us")) for run in known]
        if len(runs) == 1:
            rows = [
                ("the slowest 1%", rows[0][1]),
                ("all requests", runs[0].numbers("breakdown_us")),
            ]
        title = "Mean latency of the slowest 1% by stage"
        yield charts.grid(charts.stacked(title, US, rows, _PARTS))
        yield _stage_table(known, "tail_breakdown_us")
    yield lacking(runs, known, "the stages of the slowest requests")


def _served(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.number("requests.completed")]


def _tail_sentence(run: Run) -> str:
    stages = run.numbers("tail_breakdown_us")
    total, mean = sum(stages.values()), run.number("latency_us.mean")
    if not total or not mean:
        return "No request took any time."
    count = math.ceil(run.number("requests.completed") / 100)
    who = f"The slowest {count:,} requests took"
    if count == 1:
        who = "The slowest request took"
    longest = sorted(stages, key=lambda key: -stages[key])[:2]
    doing = {key: stage[2] for key, stage in _STAGES.items()}
    spent = " and ".join(
        f"{stages[key] / total:.0%} {doing.get(key, key)}"
        for key in longest
        if stages[key] >= 0.05 * total
    )
    return (
        f"{who} {figure_text(total)} {US}{' on average' * (count > 1)}, "
        f"{total / mean:,.1f} times the mean, and spent {spent}."
    )


def _stage_table(runs: Sequence[Run], field: str) -> Html:
    columns = [run.numbers(field) for run in runs]
    rows = [
        (
            f"{name}: {doing}",
            *(figure_text(column.get(key)) for column in columns),
        )
        for key, (name, _, doing) in _STAGES.items()
        if any(column.get(key) for column in columns)
    ]
    head = [f"Stage, in {US}", *(run.name for run in runs)]
    return folded("The stages in figures", table(head, rows))


def _histogram(runs: Sequence[Run]) -> Html:
    traces, instant = [], False
    for run in runs:
        bins = run.table(
            "series.latency_histogram", "from_us", "to_us", "requests"
        )
        total = run.number("requests.completed")
        x: list[float] = []
        y: list[float] = []
        for low, high, count in zip(*bins, strict=True):
            if not 0 < low < high:
                instant = True
                continue
            # Bins differ in width, so heights are densities.
            height = 100 * count / total / math.log(high / low, 1.1)
            if x and x[-1] == low:
                del x[-1], y[-1]
            else:
                x, y = [*x, low], [*y, 0]
            x, y = [*x, low, high, high], [*y, height, height, 0]
        fill = (
            {"fill": "tozeroy", "fillcolor": run.colour + "26"}
            if len(runs) < 4
            else {}
        )
        traces.append(charts.line(run.name, run.colour, x, y, **fill))
    return charts.chart(
        "Histogram",
        traces,
        caption="The height is the share of requests in a band of latency "
        "10% wide." + " Requests that took no time are left out." * instant,
        xaxis=charts.wide_axis(
            f"latency, {US}", charts.coordinates(traces, "x")
        ),
        yaxis=charts.from_zero("% of requests"),
    )


def _percentiles(run: Run, kind: str) -> Mapping[float, float]:
    """Latency by percentile, less those that too few requests support."""
    if run.has("series.latency_percentiles"):
        columns = run.table(
            "series.latency_percentiles", "percent", f"{kind}_us"
        )
        points = dict(zip(*columns, strict=True))
    else:
        prefix = "latency_us" + f".{kind}" * (kind != "all")
        points = {
            percent: run.number(f"{prefix}.{name}")
            for name, percent in _POINTS.items()
            if run.has(f"{prefix}.{name}")
        }
    count = max(2, run.number(f"requests.{_COUNTS[kind]}"))
    return {p: us for p, us in points.items() if count * (100 - p) > 99.999}


def _percentile_charts(runs: Sequence[Run]) -> Iterator[Html]:
    def having(kind: str) -> list[Run]:
        return [run for run in runs if run.number(f"requests.{_COUNTS[kind]}")]

    if len(runs) == 1:
        kinds = [kind for kind in ("read", "write") if having(kind)] or ["all"]
        yield _percentile_chart(
            "Percentiles",
            [
                (f"{kind}s", colour, _percentiles(runs[0], kind))
                for kind, colour in zip(kinds, COLOURS, strict=False)
            ],
        )
        return
    mixed = bool(having("read") and having("write"))
    for kind in ["all", *["read", "write"] * mixed]:
        yield _percentile_chart(
            "Percentiles" + f" of {kind}s" * (kind != "all"),
            [(r.name, r.colour, _percentiles(r, kind)) for r in having(kind)],
        )


def _percentile_chart(
    title: str, curves: Sequence[tuple[str, str, Mapping[float, float]]]
) -> Html:
    """The x axis counts nines: 90, 99 and 99.9 are evenly spaced."""
    traces = [
        charts.line(
            *(name, colour),
            [-math.log10(1 - percent / 100) for percent in points],
            list(points.values()),
            mode="lines+markers",
            customdata=list(points),
            hovertemplate=f"p%{{customdata}}: %{{y:,.4~r}} {US}",
        )
        for name, colour, points in curves
    ]
    ticks = ["50", "90", "99", "99.9", "99.99", "99.999"]
    places = [math.log10(2), *range(1, len(ticks))]
    return charts.chart(
        title,
        traces,
        xaxis=charts.axis(
            "percentile", tickvals=places, ticktext=ticks, zeroline=False
        ),
        yaxis=charts.wide_axis(
            f"latency, {US}", charts.coordinates(traces, "y")
        ),
    )
