"""The sections on the drive's parts: utilisation, wear and energy."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..utilisation import die_time
from . import charts
from .charts import COLOURS, GREY, MICRO, Part
from .markup import Html, figure_text, folded, table
from .run import Run
from .wording import findings, lacking

_BUS_USES = {
    "data": Part("data", COLOURS[0]),
    "command": Part("commands", "#7fb8e6"),
    "status": Part("status reads", COLOURS[1]),
}
# NANDFlashSim's stages.
_ENERGIES = {
    "ton": Part("array reads", COLOURS[0]),
    "tin": Part("programs", COLOURS[1]),
    "ber": Part("erases", COLOURS[3]),
    "tor": Part("data out", "#7fb8e6"),
    "tir": Part("data in", "#f3c08a"),
    "cle": Part("command cycles", COLOURS[4]),
    "ale": Part("address cycles", COLOURS[6]),
    "idle": Part("idle", GREY),
}
_PART_NAMES = {
    **{name: name.upper() for name in ("dma", "dram", "ecc")},
    "command_slots": "command slots",
    "read_staging": "read staging",
}
_PERCENT = {"range": [0, 100], "ticksuffix": "%"}
_SHADES = [[0, "#f3f7fb"], [0.5, "#7fb8e6"], [1, "#143f6b"]]
# With more channels than this, a heat map's cell is too small for its number.
_MOST_LABELLED = 8


def _percent(run: Run, time: float) -> float:
    """A time as a percentage of the run, as `utilisation` counts it."""
    span = run.optional("stats.host.active") or run.number("stats.host.time")
    return round(min(100, 100 * time / span), 2) if span else 0


def _dies(run: Run) -> list[list[str]]:
    """The dotted path of each die's statistics, by channel."""
    return [run.items(f"{one}.dies") for one in run.items("stats.channels")]


def _die_percents(run: Run) -> list[list[float]]:
    facts = {
        "independent_planes": run.settings().get("nand.independent_planes")
        == "true",
        "planes": max(1, run.number("drive.geometry.planes")),
    }
    names = {
        "time": ("busy", "tir", "tor", "tin", "ber"),
        "plane_time": ("ton",),
    }

    def percent(die: str) -> float:
        times = {
            group: {key: run.number(f"{die}.{group}.{key}") for key in keys}
            for group, keys in names.items()
        }
        return _percent(run, die_time(facts, times))

    return [list(map(percent, channel)) for channel in _dies(run)]


def _counted(title: str, count: int) -> dict[str, object]:
    """An axis of whole numbers."""
    return charts.axis(
        title, dtick=-(-count // 16), showgrid=False, zeroline=False
    )


def _channel_chart(run: Run, suffix: str) -> Html:
    channels = run.items("stats.channels")
    traces = [
        charts.bars(
            *part,
            list(range(len(channels))),
            [
                _percent(run, run.number(f"{one}.time.{use}"))
                for one in channels
            ],
        )
        for use, part in _BUS_USES.items()
    ]
    return charts.chart(
        f"Channels{suffix}",
        [trace for trace in traces if any(trace["y"])],
        barmode="stack",
        xaxis=_counted("channel", len(channels)),
        yaxis=charts.axis("busy", **_PERCENT),
    )


def _die_chart(run: Run, suffix: str) -> Html:
    channels = _die_percents(run)
    depth = max(map(len, channels), default=1)
    few = len(channels) <= _MOST_LABELLED and depth <= 2 * _MOST_LABELLED
    heatmap = {
        **{"type": "heatmap", "z": channels, "transpose": True},
        **{
            "zmin": 0,
            "zmax": 100,
            "colorscale": _SHADES,
            "xgap": 2,
            "ygap": 2,
        },
        "texttemplate": "%{z:.0f}" * few,
        "hovertemplate": "channel %{x}, die %{y}: %{z}%<extra></extra>",
        "colorbar": {"thickness": 10, "ticksuffix": "%", "outlinewidth": 0},
    }
    return charts.chart(
        f"Dies{suffix}",
        [heatmap],
        caption="A die is busy while its array works or its data moves.",
        xaxis=_counted("channel", len(channels)),
        yaxis=_counted("die", depth),
    )


def _parts_chart(runs: Sequence[Run]) -> Html:
    shares = [run.numbers("utilisation") for run in runs]
    parts = sorted(
        {part for one in shares for part in one},
        key=lambda part: (max(one.get(part, 0) for one in shares), part),
    )[::-1]
    traces = [
        charts.bars(
            *(run.name, run.colour),
            [round(100 * one.get(part, 0), 2) for part in parts],
            [charts.label(_PART_NAMES.get(part, part)) for part in parts],
            orientation="h",
        )
        for run, one in zip(runs, shares, strict=True)
    ]
    return charts.chart(
        "Parts, each as the mean of its copies",
        traces,
        height=76 + len(parts) * (16 + 10 * len(runs)),
        wide=True,
        xaxis=charts.axis("busy", **_PERCENT),
        yaxis=charts.axis(
            type="category", autorange="reversed", ticksuffix=" "
        ),
    )


def utilisation(runs: Sequence[Run]) -> Iterator[Html]:
    known = [run for run in runs if run.has("utilisation")]
    figures = [_parts_chart(known)] if known else []
    for run in runs:
        suffix = f" of {run.name}" * (len(runs) > 1)
        figures += [_channel_chart(run, suffix), _die_chart(run, suffix)]
    yield charts.grid(*figures)
    yield lacking(runs, known, "the controller's utilisation")


def _erases(run: Run) -> list[float]:
    return [run.number(f"{die}.erases") for one in _dies(run) for die in one]


def _wear_sentence(run: Run) -> str:
    erased = sum(_erases(run))
    text = f"The run erased {erased:,.0f} block{'s' * (erased != 1)}."
    if run.has("stats.wear"):
        least, mean, most = (
            run.number(f"stats.wear.{key}")
            for key in ("least", "mean", "most")
        )
        if least == most:
            text += f" Every block has had {least:,.0f} erases in its life."
        else:
            text += (
                f" Blocks have had from {least:,.0f} to {most:,.0f} erases "
                f"in their lives, {mean:,.2f} on average."
            )
    if run.has("endurance.bytes"):
        text += (
            " At this amplification the drive lasts for "
            f"{figure_text(run.number('endurance.bytes') / 1e12)} TB written."
        )
    return text


def _spread_chart(runs: Sequence[Run]) -> Html:
    traces: list[charts.Trace] = []
    for run in runs:
        starts, blocks = run.table("series.wear", "erases", "blocks")
        width = max([1, *(b - a for a, b in pairwise(starts))])
        traces.append(
            charts.bars(
                *(run.name, run.colour),
                [start + (width - 1) / 2 for start in starts],
                [100 * count / max(1, sum(blocks)) for count in blocks],
                width=0.9 * width / len(runs),
                offset=0.9 * width * (len(traces) / len(runs) - 0.5),
            )
        )
    places = charts.coordinates(traces, "x")
    whole = {"dtick": 1} if max(places) - min(places) < 8 else {}
    return charts.chart(
        "Blocks by erase count",
        traces,
        xaxis=charts.axis(
            "erases in the block's life",
            tickformat=",d",
            zeroline=False,
            **whole,
        ),
        yaxis=charts.from_zero("% of blocks"),
    )


def wear(runs: Sequence[Run]) -> Iterator[Html]:
    yield from findings(runs, _wear_sentence, named=len(runs) > 1)
    known = [run for run in runs if run.has("series.wear")]
    figures = []
    if any(len(run.items("series.wear.blocks")) > 1 for run in known):
        figures.append(_spread_chart(known))
    counts = [_erases(run) for run in runs]
    if any(map(any, counts)):
        traces = [
            charts.bars(run.name, run.colour, list(range(len(each))), each)
            for run, each in zip(runs, counts, strict=True)
            if any(each)
        ]
        figures.append(
            charts.chart(
                "Erases in this run, by die",
                traces,
                xaxis=_counted(
                    "die, channel by channel",
                    2 * max(len(t["x"]) for t in traces),
                ),
                yaxis=charts.from_zero("blocks erased"),
            )
        )
    yield charts.grid(*figures)
    yield lacking(runs, known, "the histogram of erase counts")


def _energy_sentence(run: Run) -> str:
    total, kinds = run.number("energy_j"), run.numbers("energy_by_stage_j")
    text = f"The flash used {total:.3g} J"
    if count := run.number("requests.completed"):
        text += f", or {figure_text(total / count * 1e6)} {MICRO}J a request"
    if total and kinds:
        most = max(kinds, key=lambda kind: kinds[kind])
        name = _ENERGIES.get(most, Part(most, GREY)).name
        text += f"; its largest part is {name}, at {kinds[most] / total:.0%}"
    return f"{text}."


def energy(runs: Sequence[Run]) -> Iterator[Html]:
    yield from findings(runs, _energy_sentence, named=len(runs) > 1)
    joules = [run.numbers("energy_by_stage_j") for run in runs]
    rows = [
        (run.name, {kind: 1e6 * used / count for kind, used in kinds.items()})
        for run, kinds in zip(runs, joules, strict=True)
        if (count := run.number("requests.completed"))
    ]
    if rows:
        title = (
            "Flash energy for each request; the controller's is not modelled"
        )
        yield charts.grid(charts.stacked(title, f"{MICRO}J", rows, _ENERGIES))
    figures = [
        (part.name, *(figure_text(kinds.get(key)) for kinds in joules))
        for key, part in _ENERGIES.items()
    ]
    head = ["Kind, in J", *(run.name for run in runs)]
    yield folded("The energy in figures", table(head, figures))
