"""Our counterparts of the figures of NANDFlashSim's 2016 paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..support.plots import panels
from . import _nandflashsim_runs as runs

COUNTS = (1, 2, 4, 8)
TRANSFER_KIB = (2, 4, 8, 16, 32, 64, 128)
PAGE_KIB = (2, 4, 8, 16, 32)
OPS = ("read", "write")


def draw(folder: Path) -> None:
    for figure in _stages, _migration, _parallelism, _workloads, _sizes:
        figure(folder / f"nandflashsim-{figure.__name__[1:]}.png")


def _doubling(axes: Any, ticks: Sequence[int], x: str, y: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks, map(str, ticks))
    axes.set(xlabel=x, ylabel=y)
    axes.set_ylim(bottom=0)


def _stages(path: Path) -> None:
    title = "MLC1: time by stage, and timing models (figures 15 and 10)"
    with panels(path, title, 2) as (left, right):
        cases = {
            f"{op}, {name}": runs.shares(op, planes)
            for op in OPS
            for planes, name in ((1, "legacy"), (2, "2x"))
        }
        below = [0.0] * len(cases)
        for stage in runs.STAGES[:-1]:
            heights = [shares[stage] for shares in cases.values()]
            left.bar(list(cases), heights, bottom=below, label=stage.upper())
            below = [a + b for a, b in zip(below, heights, strict=True)]
        left.set(ylabel="% of the time", ylim=(0, 112))
        left.legend(ncols=6, fontsize="small", loc="upper center")
        timings = ["typical", "varied", "worst"]
        speeds = [runs.timed(timing, "write") for timing in timings]
        right.bar_label(right.bar(timings, speeds), fmt="%.2f")
        right.set(xlabel="nand.timing", ylabel="Legacy writes, MB/s")


def _migration(path: Path) -> None:
    blocks = (2, 4, 8, 16)
    with panels(path, "Page migration (figure 14)", 2) as (left, right):
        for mode in runs.MIGRATIONS:
            moves = [runs.migrate(mode, count) for count in blocks]
            style = "x--" if "copyback" in mode else "o-"
            left.plot(blocks, [ms for ms, _ in moves], style, label=mode)
            right.bar(mode.replace(" ", "\n"), moves[-1][1])
        left.set(xlabel="Blocks", ylabel="ms")
        right.set(ylabel=f"mJ for {blocks[-1]} blocks")


def _parallelism(path: Path) -> None:
    title = "Many planes and many dies (figures 17 and 18)"
    with panels(path, title, 2) as row:
        for axes, op in zip(row, OPS, strict=True):
            for kind, style in ("planes", "o-"), ("dies", "x--"):
                speeds = [runs.speed(op, **{kind: n}) for n in COUNTS]
                axes.plot(COUNTS, speeds, style, label=kind)
            _doubling(axes, COUNTS, "Planes or dies", f"{op.title()}s, MB/s")


def _workloads(path: Path) -> None:
    title = "Requests generated to match Table II (figures 19 and 20)"
    with panels(path, title, 3) as (*row, last):
        for axes, kind in zip(row, ("planes", "dies"), strict=True):
            for name in runs.WORKLOADS:
                rates = [runs.iops(name, **{kind: n}) for n in COUNTS]
                gains = [rate / rates[0] for rate in rates]
                axes.plot(COUNTS, gains, "o-", label=name)
            _doubling(axes, COUNTS, kind.title(), "IOPS, over those of one")
            axes.set_ylim(top=COUNTS[-1])
        for part in "slc", "mlc1":
            waits = [runs.contention(part, dies) for dies in COUNTS]
            last.plot(COUNTS, waits, "o-", label=part.upper())
        _doubling(last, COUNTS, "Dies", "Waiting for the bus, %")


def _sizes(path: Path) -> None:
    title = "Two dies of two planes: pages and schedulers (figures 21 and 22)"
    with panels(path, title, 2) as (left, right):
        for op in OPS:
            speeds = [runs.with_pages(op, kib) for kib in PAGE_KIB]
            left.plot(PAGE_KIB, speeds, "o-", label=op)
            for order, style in ("plane-first", "o-"), ("die-first", "x--"):
                speeds = [runs.scheduled(order, op, k) for k in TRANSFER_KIB]
                right.plot(TRANSFER_KIB, speeds, style, label=f"{op}, {order}")
        _doubling(left, PAGE_KIB, "Page, KiB", "MB/s")
        _doubling(right, TRANSFER_KIB, "Transfer, KiB", "MB/s")
