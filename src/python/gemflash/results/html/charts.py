"""Charts, as the plain descriptions from which page.js has Plotly draw.

Titles and legends are the page's own HTML, which wraps in a narrow window.
"""

import html
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .markup import Html, joined, printable, swatch, tag

Trace = dict[str, Any]

COLOURS = (
    *("#2a6fb0", "#e07b1a", "#2e9464", "#c23b4b"),
    *("#7d5bb5", "#8a5a44", "#d068b0", "#17a2b8"),
)
GREY = "#aab2bb"
MICRO = "\N{MICRO SIGN}"
_LONGEST_LABEL = 46
_GRID = "#e6e9ed"


class Part(NamedTuple):
    """One colour of a stacked bar."""

    name: str
    colour: str


def label(text: str) -> str:
    """Text that Plotly will not take for its own markup."""
    text = printable(text).replace("\n", " ")
    if len(text) > _LONGEST_LABEL:
        half = _LONGEST_LABEL // 2
        text = f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[1 - half :]}"
    return html.escape(text, quote=False)


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": label(title), "standoff": 8},
        "gridcolor": _GRID,
        "zerolinecolor": GREY,
        "automargin": True,
        "exponentformat": "SI",
        "minexponent": 4,
        **more,
    }


def from_zero(title: str) -> dict[str, Any]:
    return axis(title, rangemode="tozero")


def wide_axis(
    title: str, values: Sequence[float | None], **linear: Any
) -> dict[str, Any]:
    """Logarithmic if the values span a factor of 8, else as `linear` says."""
    shown = [value for value in values if value] or [1]
    span = max(shown) / min(shown)
    if span < 8:
        return axis(title, **linear)
    # Plotly's own ticks between the decades are bare digits.
    steps = (1, 2, 5) if span < 300 else (1,)
    ticks = [step * 10.0**power for power in range(-6, 15) for step in steps]
    texts = [f"{t:,.0f}" if t >= 1 else f"{t:g}" for t in ticks]
    return axis(title, type="log", tickvals=ticks, ticktext=texts)


def coordinates(traces: Sequence[Trace], name: str) -> list[Any]:
    return [value for trace in traces for value in trace[name]]


def line(
    name: str, colour: str, x: Sequence[Any], y: Sequence[Any], **more: Any
) -> Trace:
    style = {"color": colour, "width": 2, **more.pop("line", {})}
    return {
        **{"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y},
        **{"line": style, "marker": {"color": colour}, **more},
    }


def bars(
    name: str, colour: str, x: Sequence[Any], y: Sequence[Any], **more: Any
) -> Trace:
    return {
        **{"type": "bar", "name": name, "x": x, "y": y},
        **{"marker": {"color": colour}, **more},
    }


def chart(
    title: str,
    traces: Sequence[Trace],
    *,
    caption: str = "",
    height: int = 300,
    wide: bool = False,
    **layout: Any,
) -> Html:
    """Traces' names are plain text. Any other text must be a `label`."""
    keys = {
        one["name"]: one["marker"]["color"]
        for one in traces
        if one.get("name")
    }
    described = {
        "data": [one | {"name": label(one.get("name", ""))} for one in traces],
        "layout": {
            "height": height,
            "showlegend": False,
            # The top holds Plotly's buttons.
            "margin": {"l": 8, "r": 12, "t": 28, "b": 8},
            "font": {"family": "system-ui, sans-serif", "color": "#30363d"},
            "hoverlabel": {"namelength": -1},
            **layout,
        },
    }
    legend = (
        tag("span", swatch(colour, name)) for name, colour in keys.items()
    )
    return tag(
        "figure",
        tag("h3", title),
        tag("div", *legend, class_="legend"),
        tag(
            "div",
            class_="chart",
            role="img",
            aria_label=title,
            style=f"height:{height}px",
            data_chart=json.dumps(described, separators=(",", ":")),
        ),
        tag("figcaption", caption) if caption else "",
        class_="wide" if wide else "half",
    )


def stacked(
    title: str,
    unit: str,
    rows: Sequence[tuple[str, Mapping[str, float]]],
    parts: Mapping[str, Part],
) -> Html:
    """A bar for each row, under its name. Parts that none has are left out."""
    places = list(range(len(rows)))
    used = dict.fromkeys([*parts, *(key for _, row in rows for key in row)])
    traces = [
        bars(
            *parts.get(key, Part(key, GREY)),
            [row.get(key, 0) for _, row in rows],
            places,
            orientation="h",
            width=0.5,
            hovertemplate=f"%{{x:,.4~r}} {unit}",
        )
        for key in used
        if any(row.get(key) for _, row in rows)
    ]
    names = [
        {
            **{
                "text": label(name),
                "showarrow": False,
                "x": 0,
                "y": at - 0.25,
            },
            **{"xref": "paper", "xanchor": "left", "yanchor": "bottom"},
        }
        for at, (name, _) in enumerate(rows)
    ]
    return chart(
        title,
        traces,
        height=76 + 50 * len(rows),
        wide=True,
        barmode="stack",
        annotations=names,
        xaxis=from_zero(unit),
        yaxis={"visible": False, "range": [len(rows) - 0.6, -0.75]},
    )


def grid(*figures: str) -> Html:
    return tag("div", joined(figures), class_="charts")
