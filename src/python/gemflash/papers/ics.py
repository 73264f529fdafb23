"""Hong, Han, Park and Chung: interrupt-based channel sneaking (2018)."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..drive import Drive
from ..results.result import Result
from ..support.paths import CONFIGS
from ..support.plots import panels
from ..workload import Job, read_fio
from . import _ics_scenes
from ._claims import Claim, reported, within

RIVALS = ("ics", "wocs", "pcs")
DIES = (2, 4, 8)
RATES = (400, 666, 800)
DEPTHS = (16, 32, 64, 128, 256)
INTERVALS_US = (2, 5, 10, 20, 40)
CLOCK_PS = 2500
# How many of Table III's workloads each of our jobs stands for.
WEIGHTS = {
    "iops": {
        "server": 5,
        "transactions": 5,
        "search": 1,
        "random-read": 1,
        "random-mixed": 1,
    },
    "bandwidth": {"database": 2, "pc": 2, "mobile": 2, "sequential": 2},
}


class Point(NamedTuple):
    """The paper gives no depth or polling interval; these are our choice."""

    dies: int = 4
    rate: int = 666
    depth: int = 128
    interval_us: int = 5
    buffer_mib: int = 0


BASE = Point()


def _run(scheme: str, point: Point, name: str, **changes: object) -> Result:
    jobs = read_fio(CONFIGS / "jobs/ics-table3.fio")
    job = next(job for job in jobs if job.name == name)
    assert isinstance(job, Job)
    drive = Drive(
        "ics",
        {
            "channel.status": scheme,
            "channel.rate": f"{point.rate}MT/s",
            "channel.poll_interval": f"{point.interval_us}us",
            "geometry.dies": point.dies,
            "buffer.size": point.buffer_mib << 20,
            # No run is long enough to collect, so fewer blocks change nothing.
            "geometry.blocks": 128,
        },
    )
    keys: dict[str, Any] = {**job.settings, "iodepth": point.depth, **changes}
    return drive.run(Job(name, **keys))


@cache
def _iops(scheme: str, point: Point, name: str) -> float:
    return float(_run(scheme, point, name).iops)


def loss(scheme: str, point: Point, name: str) -> float:
    """In percent, against DCS, which no polling interval affects."""
    best = _iops("dcs", point._replace(interval_us=BASE.interval_us), name)
    return 100 * (1 - _iops(scheme, point, name) / best)


def mean_loss(scheme: str, point: Point, metric: str = "iops") -> float:
    weights = WEIGHTS[metric]
    return sum(
        weight * loss(scheme, point, f"{metric}-{name}")
        for name, weight in weights.items()
    ) / sum(weights.values())


def reproduce(plots: Path | None) -> list[Claim]:
    claims = [*_equations(), *_mean_losses(), *_trends(), _tail()]
    if plots:
        _draw(plots)
    return claims


def _equations() -> list[Claim]:
    wocs, pcs, ics, dcs = map(_ics_scenes.play, ("wocs", "pcs", "ics", "dcs"))
    rows = [
        (
            "Equation 1: status reads after a transfer, WOCS",
            4,
            wocs.status_reads,
        ),
        ("Equation 2: their cycles of 2.5 ns", 304, wocs.delay_ps / CLOCK_PS),
        ("Equation 3: status reads of a transfer, PCS", 7, pcs.status_reads),
        ("Equation 4: status reads of a transfer, ICS", 2, ics.status_reads),
        ("Figure 3a: status reads, DCS", 0, dcs.status_reads),
        ("Figure 3a: reads begun in the transfer", 1, dcs.sneaked_commands),
    ]
    return [
        Claim(text, paper, ours, "exactly", paper == ours)
        for text, paper, ours in rows
    ]


def _listed(values: Sequence[float], digits: int = 1) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def _rising(values: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(values))


def _mean_losses() -> list[Claim]:
    ics, wocs, pcs = losses = [mean_loss(scheme, BASE) for scheme in RIVALS]
    return [
        Claim(
            "Mean IOPS lost against DCS by ICS, WOCS and PCS (%)",
            "1.2, 12, 20",
            _listed(losses),
            "in that order",
            _rising(losses),
            f"8 channels, 8 ways, 4 dies, 666 MT/s; depth {BASE.depth} and a "
            f"polling interval of {BASE.interval_us} us, which the paper does "
            "not give; generated jobs stand in for its traces.",
        ),
        Claim("Mean IOPS lost by ICS (%)", 1.2, ics, "at most 3", ics <= 3),
        within("Mean IOPS lost by WOCS (%)", 12, wocs, 6),
        within("Mean IOPS lost by PCS (%)", 20, pcs, 6),
    ]


def _trends() -> list[Claim]:
    grid = [Point(dies, rate) for dies in DIES for rate in RATES]
    claims = [
        reported(
            f"Worst {metric} loss over dies and rates: ICS, WOCS, PCS (%)",
            paper,
            _listed(
                [max(mean_loss(s, p, metric) for p in grid) for s in RIVALS]
            ),
        )
        for metric, paper in (
            ("iops", "1.7, 18.7, 26.9"),
            ("bandwidth", "1.6, 13.1, 23.8"),
        )
    ]
    for scheme in ("wocs", "pcs"):
        for axis, points in (
            ("2, 4, 8 dies", [Point(dies=dies) for dies in DIES]),
            ("400, 666, 800 MT/s", [Point(rate=rate) for rate in RATES]),
        ):
            losses = [mean_loss(scheme, point) for point in points]
            claims.append(
                Claim(
                    f"IOPS lost by {scheme.upper()} at {axis} (%)",
                    "grows",
                    _listed(losses),
                    "growing",
                    _rising(losses),
                )
            )
    buffered = [Point(dies=dies, buffer_mib=32) for dies in DIES]
    claims.append(
        reported(
            "IOPS lost by WOCS at 2, 4, 8 dies, with a 32 MiB buffer (%)",
            "names no buffer",
            _listed([mean_loss("wocs", point) for point in buffered]),
            "Two dies a way already fill the bus, so more add few busy dies "
            "to poll. The growth is slight with no buffer, and gone with one.",
        )
    )
    return claims


def _tail() -> Claim:
    dcs, ics, wocs, pcs = tails = [
        _run(s, BASE, "iops-random-read", number_ios=300_000).latency_us.p9999
        / 1000
        for s in ("dcs", *RIVALS)
    ]
    return Claim(
        "99.99th percentile latency of DCS, ICS, WOCS and PCS (ms)",
        "2.26, 2.28, 2.39, 2.40",
        _listed(tails, 2),
        "DCS and ICS below the other two",
        max(dcs, ics) < min(wocs, pcs),
        "300,000 random reads of 4 KiB.",
    )


def _lines(
    axes: Any,
    label: str,
    values: Sequence[int],
    point_at: Callable[[int], Point],
    metric: str = "iops",
) -> None:
    for scheme in RIVALS:
        shares = [
            1 - mean_loss(scheme, point_at(v), metric) / 100 for v in values
        ]
        axes.plot(list(map(str, values)), shares, "o-", label=scheme.upper())
    axes.set(xlabel=label, ylabel=f"{metric}, relative to DCS")


def _draw(folder: Path) -> None:
    with panels(folder / "ics-figure-5.png", "By workload", 2) as row:
        for axes, (metric, names) in zip(row, WEIGHTS.items(), strict=True):
            for i, scheme in enumerate(RIVALS):
                axes.bar(
                    [n + (i - 1) / 4 for n in range(len(names))],
                    [
                        1 - loss(scheme, BASE, f"{metric}-{n}") / 100
                        for n in names
                    ],
                    width=1 / 4,
                    label=scheme.upper(),
                )
            axes.set_xticks(range(len(names)), names, fontsize="small")
            axes.set(ylabel=f"{metric}, relative to DCS", ylim=(0.6, 1.1))
            axes.legend(ncols=3, loc="upper center")
    with panels(folder / "ics-figure-6.png", "By dies, at 666 MT/s", 2) as row:
        for axes, metric in zip(row, WEIGHTS, strict=True):
            _lines(axes, "dies per way", DIES, lambda n: Point(dies=n), metric)
    with panels(folder / "ics-figure-7.png", "By rate, with 4 dies", 2) as row:
        for axes, metric in zip(row, WEIGHTS, strict=True):
            _lines(axes, "MT/s", RATES, lambda n: Point(rate=n), metric)
    title = "Sensitivity to what the paper leaves open"
    with panels(folder / "ics-sensitivity.png", title, 2) as (left, right):
        _lines(left, "queue depth", DEPTHS, lambda n: Point(depth=n))
        _lines(
            right,
            "polling interval (us)",
            INTERVALS_US,
            lambda n: Point(interval_us=n),
        )
