"""Jung et al.: NANDFlashSim (MSST 2012, and ACM TOS 2016)."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from . import _nandflashsim_runs as runs
from ._claims import Claim, reported, within
from ._nandflashsim_plots import COUNTS, PAGE_KIB, TRANSFER_KIB, draw

BATCHES = "The host sends a page for every die, and waits for them all."


def reproduce(plots: Path | None) -> list[Claim]:
    claims = [*_bus_shares(), *_gains(), *_energies(), *_orderings()]
    if plots:
        draw(plots)
    return claims


def _gain(more: float, less: float) -> float:
    return 100 * (more / less - 1)


def _listed(values: Iterable[float]) -> str:
    return ", ".join(f"{value:.3g}" for value in values)


def _bus_shares() -> Iterator[Claim]:
    for name, op, planes, paper in (
        ("legacy read", "read", 1, 50.5),
        ("two-plane read", "read", 2, 66.9),
        ("legacy write", "write", 1, 3.5),
        ("two-plane write", "write", 2, 7.0),
    ):
        shares = runs.shares(op, planes)
        ours = sum(shares[stage] for stage in runs.BUS_STAGES)
        yield within(f"Bus share of a {name}, MLC1, %", paper, ours, 1)


def _gains() -> Iterator[Claim]:
    def planes(op: str, over: int = 1) -> float:
        return _gain(runs.speed(op, planes=8), runs.speed(op, planes=over))

    def dies(op: str, over: int = 1) -> float:
        return _gain(runs.speed(op, dies=8), runs.speed(op, dies=over))

    def queued(op: str) -> str:
        nand = runs.package(planes=1, dies=8)
        speed = runs.stream(nand, op, nand.geometry.page_size, depth=32)
        gain = _gain(speed, runs.speed(op))
        return f"{BATCHES} One that keeps 32 pages queued gains {gain:.0f}%."

    yield within("Read gain, 8 planes over 1, %", 75.5, planes("read"), 2)
    yield within("Read gain, 8 planes over 4, %", 10.8, planes("read", 4), 1)
    yield within(
        "Read gain, 8 dies over 4, %", 10.9, dies("read", 4), 1, BATCHES
    )
    yield within(
        "Read gain, 8 dies over 1, %", 76.3, dies("read"), 2, queued("read")
    )
    yield within(
        "Write gain, 8 dies over 1, %",
        *(541.1, dies("write"), 0.05 * 541.1, queued("write")),
    )
    yield reported(
        "Write gain, 8 planes over 1, %",
        *(360.9, planes("write")),
        "Table I's times give 8 x (51.2 + 1225) / (8 x 51.2 + 1225), a gain "
        "of 525%. The paper does not say what else its figure includes.",
    )
    leads = [
        _gain(runs.iops(name, dies=8), runs.iops(name, planes=8))
        for name in runs.WORKLOADS
    ]
    yield reported(
        "IOPS lead of 8 dies over 8 planes on applications, %",
        *(54.5, fmean(leads)),
        f"For {', '.join(runs.WORKLOADS)}: {_listed(leads)}. The requests "
        "are generated to match Table II, not the paper's traces. Writes go "
        "to the next free pages, which suits multi-plane commands.",
    )


def _energies() -> Iterator[Claim]:
    for operation, paper, note in (
        ("read", 3.35, ""),
        ("program", 16.9, "With the typical 230 us of Table III's range."),
        (
            *("erase", 132.2),
            "Table III gives no erase time. The preset's 2 ms is inferred "
            "from this figure, so it is no independent check.",
        ),
    ):
        ours = runs.microjoules(operation)
        claim = f"Energy of one {operation}, uJ"
        yield within(claim, paper, ours, paper / 100, note)


def _orderings() -> Iterator[Claim]:
    moves = {mode: runs.migrate(mode, 8) for mode in runs.MIGRATIONS}
    fastest = min(moves, key=moves.__getitem__)
    yield Claim(
        "The fastest way to migrate pages",
        *("2x copyback", fastest, "the same", fastest == "2x copyback"),
        "For 8 blocks, in ms: "
        + ", ".join(f"{mode} {ms:.0f}" for mode, (ms, _) in moves.items())
        + ". The paper has one-plane copyback at about half of legacy too, "
        "which Table I's times cannot give: it saves only the transfers.",
    )
    energies = [energy for _, energy in moves.values()]
    spread = _gain(max(energies), min(energies))
    yield Claim(
        "Spread of energy over the ways to migrate, %",
        *("not significant", spread, "below 5", spread < 5),
    )

    slc, mlc = (
        [runs.contention(part, dies) for dies in COUNTS[1:]]
        for part in ("slc", "mlc1")
    )
    yield Claim(
        "Time spent waiting for the bus with 2, 4 and 8 dies, %",
        "SLC above MLC; both rise",
        f"SLC {_listed(slc)}; MLC {_listed(mlc)}",
        "that order",
        all(one > other for one, other in zip(slc, mlc, strict=True))
        and all(a < b for part in (slc, mlc) for a, b in pairwise(part)),
        "The mean over requests generated to match Table II.",
    )

    writes, reads = (
        _gain(
            runs.scheduled("plane-first", op, TRANSFER_KIB[-1]),
            runs.scheduled("die-first", op, TRANSFER_KIB[-1]),
        )
        for op in ("write", "read")
    )
    yield Claim(
        f"Plane-first over die-first, {TRANSFER_KIB[-1]} KiB writes, %",
        *("ahead", writes, "above 0", writes > 0),
        "Two dies of two planes; die-first sends no multi-plane command. On "
        f"reads, which the bus limits, the lead is {reads:.1f}%.",
    )

    typical, worst = (
        _gain(runs.timed(timing, "write"), runs.timed("varied", "write"))
        for timing in ("typical", "worst")
    )
    yield Claim(
        "Error of constant timing in MLC write throughput, %",
        "typical 48.7 to 170.9, worst-case 7.3 to 53.5",
        f"typical {typical:+.0f}, worst-case {worst:+.0f}",
        "typical too fast and worst-case too slow, by over 10",
        typical > 10 and worst < -10,
        "Legacy writes on one die. The paper compares with its hardware, and "
        "we with the varied timing.",
    )

    reads, writes = (
        _gain(*(runs.with_pages(op, kib) for kib in PAGE_KIB[:-3:-1]))
        for op in ("read", "write")
    )
    yield Claim(
        f"Gain from {PAGE_KIB[-2]} to {PAGE_KIB[-1]} KiB pages, %",
        "reads saturate; writes grow",
        f"reads {reads:.1f}, writes {writes:.1f}",
        "reads below 5, writes above 10",
        reads < 5 and writes > 10,
        "Two dies of two planes.",
    )
