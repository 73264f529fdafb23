"""SSDExplorer on read retry: what it costs, and the life that it adds."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from ..drive import Drive
from ..results import endurance
from ..results.result import Result
from ..support.plots import panels
from ..workload import Job
from ._claims import Claim, within

PRESET = "ssdexplorer-table4"
# Channels, and ways of each.
DESIGNS = {"C1": (1, 16), "C2": (2, 8), "C3": (4, 4), "C4": (8, 2)}
FLAT = (1e-5, 1e-4, 3e-4, 1e-3, 2e-3)
FALLING = (2.5e-3, 3e-3, 3.5e-3, 4e-3, 5e-3, 6e-3, 8e-3)
CAPACITY = 512e9
FILLS_A_DAY = 10


@cache
def _read(name: str, rate: float) -> Result:
    channels, ways = DESIGNS[name]
    changes = {
        "geometry.channels": channels,
        "geometry.ways": ways,
        "errors.model": "fixed",
        "errors.rate": rate,
    }
    job = Job(rw="randread", bs="16k", iodepth=256, requests=4000)
    return Drive(PRESET, changes).run(job)


def _kept(name: str, rate: float) -> float:
    return float(_read(name, rate).mb_per_s / _read(name, FLAT[0]).mb_per_s)


def _ten_percent_point(name: str) -> float:
    low, high = FLAT[0], FALLING[-1]
    for _ in range(9):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if _kept(name, middle) > 0.9 else (low, middle)
        )
    return (low + high) / 2


def _bandwidth_claims() -> list[Claim]:
    flat = min(_kept(name, rate) for name in DESIGNS for rate in FLAT)
    last = max(_kept(name, FALLING[-1]) for name in DESIGNS)
    falls = all(
        _kept(name, higher) < _kept(name, lower)
        and _read(name, higher).stats.ecc.retries
        > _read(name, lower).stats.ecc.retries
        for name in DESIGNS
        for lower, higher in pairwise(FALLING)
    )
    points = {name: _ten_percent_point(name) for name in DESIGNS}
    return [
        Claim(
            "Table IV: read bandwidth is flat, then falls as retries begin",
            "flat, then falling",
            f"at least {flat:.1%} is kept up to a rate of {FLAT[-1]:g}, and "
            f"at most {last:.0%} at {FALLING[-1]:g}",
            "98% kept; then less, with more retries, at every step",
            flat >= 0.98 and falls,
            "The paper's code and retry table are not given. Ours: BCH of 40 "
            "bits in 1 KiB, and 7 levels that each leave 85% of the errors.",
        ),
        Claim(
            "Table IV: the error rate at which 10% of bandwidth is lost",
            "of one order of magnitude in all four",
            ", ".join(f"{name} {rate:.2e}" for name, rate in points.items()),
            "within a factor of 10",
            max(points.values()) < 10 * min(points.values()),
        ),
    ]


def _rating(levels: int) -> tuple[int, float]:
    """Cycles, and years for a drive of the paper's size and amplification."""
    cycles = Drive(PRESET, {"retry.levels": levels}).facts["rated_cycles"]
    written = endurance.bytes_written(CAPACITY, cycles, waf=2.5)
    return int(cycles), endurance.years(written, CAPACITY, FILLS_A_DAY)


def _lost_share(levels: int, cycles: int) -> float:
    changes = {
        "retry.levels": levels,
        "wear.pe_cycles": cycles,
        "wear.retention": "30d",
    }
    job = Job(rw="randread", bs="16k", iodepth=64, requests=2000)
    return float(Drive(PRESET, changes).run(job).requests.failed / 2000)


def _life_claims() -> list[Claim]:
    (plain, plain_years), (retried, retried_years) = _rating(0), _rating(7)
    lost = [_lost_share(levels, retried) for levels in (0, 7)]
    return [
        *(
            within(
                f"Equation 1: years for {written:.0f}e15 bytes, on 512 GB "
                "filled ten times a day",
                paper,
                endurance.years(written * 1e15, CAPACITY, FILLS_A_DAY),
                0.01,
            )
            for written, paper in ((5, 2.67), (16, 8.56))
        ),
        Claim(
            "Read retry extends life in our own error model too",
            "3.2 times as long",
            f"{retried / plain:.1f} times: {plain:,} cycles or "
            f"{plain_years:.2f} years, against {retried:,} or "
            f"{retried_years:.2f}",
            "longer, and a run at that wear fails only without retry",
            retried > plain and lost[0] > 0 == lost[1],
            "Rated for 30 days' retention and 1e-15 errors a bit. At "
            f"{retried:,} cycles {lost[0]:.1%} of reads fail without retry, "
            f"and {lost[1]:.1%} with it.",
        ),
    ]


def _plot(path: Path) -> None:
    with panels(path, "Read retry (Figures 10 and 11)", 2) as (speed, life):
        rates = (*FLAT, *FALLING)
        for name, (channels, ways) in DESIGNS.items():
            line = [_read(name, rate).mb_per_s for rate in rates]
            label = f"{name}: {channels} x {ways} ways"
            speed.semilogx(rates, line, marker=".", label=label)
        ticks = (1e-5, 1e-4, 1e-3, 1e-2)
        speed.set_xticks(ticks, [f"{tick:.0e}" for tick in ticks])
        speed.minorticks_off()
        speed.set_ylim(0, 1800)
        speed.set(xlabel="Raw bit error rate", ylabel="Reads, MB/s")
        cycles = range(10_000, 50_001, 2500)
        for levels, label in (0, "ECC alone"), (7, "ECC and retry"):
            line = [100 * _lost_share(levels, each) for each in cycles]
            (drawn,) = life.plot(
                [n / 1000 for n in cycles], line, marker=".", label=label
            )
            life.axvline(
                _rating(levels)[0] / 1000, color=drawn.get_color(), ls=":"
            )
        life.set(
            xlabel="Thousands of program/erase cycles; dotted: the rating"
        )
        life.set(ylabel="Uncorrectable pages, %")


def reproduce(plots: Path | None) -> list[Claim]:
    if plots:
        _plot(plots / "ssdexplorer-retry.png")
    return [*_bandwidth_claims(), *_life_claims()]
