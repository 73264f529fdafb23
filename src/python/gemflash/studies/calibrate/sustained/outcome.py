"""The outcome of a folder's fit, whose kinds of load are judged apart."""

from collections.abc import Iterator, Mapping
from typing import Any

from ....support.opening import shown
from ..outcome import GROUPS, Calibration, errors_of

_SHOWN = {"iops": "IOPS", "mean_us": "mean us", "p99_us": "p99 us"}


class WholeDrive(Calibration):
    @property
    def errors(self) -> dict[str, Any]:
        """As for any calibration, and the same under `by_kind` for each."""
        by_kind = {}
        for kind in dict.fromkeys(point["kind"] for point in self.points):
            own = [point for point in self.points if point["kind"] == kind]
            by_kind[kind] = errors_of(own)
        return super().errors | {"by_kind": by_kind}

    def _judged(self) -> dict[str, Mapping[str, Any]]:
        # The other kinds have a point or two, which the search does not fit.
        return {
            f"{kind} points": groups["all"]
            for kind, groups in self.errors["by_kind"].items()
            if kind in ("steady", "mixed")
        }

    def _seen(self) -> Iterator[str]:
        for point in self.points:
            if not point["held_out"]:
                yield shown(point["name"])

    def _point_rows(self) -> Iterator[list[str]]:
        yield ["Point", ""] + [
            word for title in _SHOWN.values() for word in (title, "error")
        ]
        for point in self.points:
            row = [shown(point["name"]), "held out" * point["held_out"]]
            for figure in _SHOWN:
                row += (
                    [
                        f"{point['measured'][figure]:,.0f}",
                        f"{point['error'][figure]:+.1%}",
                    ]
                    if figure in point["error"]
                    else ["-", "-"]
                )
            yield row

    def _error_rows(self) -> Iterator[list[str]]:
        yield ["Median errors", "points", *_SHOWN.values()]
        for kind, groups in self.errors["by_kind"].items():
            for group in "held_out", "fitted":
                if (spread := groups[group])["points"]:
                    yield [
                        f"{kind}, {GROUPS[group]}",
                        str(spread["points"]),
                    ] + [
                        f"{spread[figure]['median']:.1%}"
                        if spread[figure]
                        else "-"
                        for figure in _SHOWN
                    ]
