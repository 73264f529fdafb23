"""NANDFlashSim's experiments, each on a bench with no firmware."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..nand import Address, Bench, Outcome
from ..nand.trace import BusTrace
from ..support.errors import RunError
from ._setup import bench, kept, stream_for
from ._traces import Request as Request
from ._traces import real_traces

KIB = 1024
STAGES = ("cle", "ale", "tir", "tor", "tin", "ton", "ber")
BUS_STAGES = STAGES[:4]
# Table II: the share of writes, and the mean write and read in KiB.
WORKLOADS = {
    "msnfs": (0.939, 20.7, 47.1),
    "fin": (0.846, 3.7, 0.4),
    "web": (0.0001, 99.1, 15.1),
    "usr": (0.026, 96.2, 52.6),
    "prn": (0.145, 97.1, 15.1),
}
# Table IV, in the same form.
ANDROID = {
    "VideoPlay": (0.002, 7.6, 110.6),
    "Game1Play": (0.178, 6.2, 82.8),
    "Game2Play": (0.009, 4.3, 24.6),
    "PicsTake": (0.7, 4, 21.6),
    "VideoTake": (1, 321.4, 0),
    "MusicPlay": (0.061, 5.3, 126.9),
    "FileOp": (0.999, 615, 1.3),
}
# Each way to read and write: the planes used at once, and whether by cache.
MODES = {
    "legacy": (1, False),
    "cache": (1, True),
    "2x": (2, False),
    "2x cache": (2, True),
}
# Each way to migrate pages: the planes used at once, and the commands.
MIGRATIONS = {
    "legacy": (1, "plain"),
    "cache": (1, "cache"),
    "copyback": (1, "copyback"),
    "2x": (2, "plain"),
    "2x cache": (2, "cache"),
    "2x copyback": (2, "copyback"),
}
QUEUE_DEPTH = 32


def package(
    part: str = "mlc1",
    planes: int = 2,
    dies: int = 1,
    more: Mapping[str, object] | None = None,
    **options: Any,
) -> Bench:
    shape = {"geometry.planes": planes, "geometry.dies": dies}
    return bench(f"nandflashsim-{part}", {**shape, **(more or {})}, **options)


def _in_mode(
    mode: str, part: str, dies: int, timing: str = "varied", **options: Any
) -> Bench:
    planes, cached = MODES[mode]
    more = {"channel.cache_read": cached, "channel.cache_program": cached}
    return package(
        part, planes, dies, {**more, "nand.timing": timing}, **options
    )


def _depth_for(mode: str) -> int:
    """A cache command needs the next page to be waiting."""
    return QUEUE_DEPTH if MODES[mode][1] else 1


def _checked(outcomes: list[Outcome]) -> list[Outcome]:
    for outcome in outcomes:
        if not outcome:
            raise RunError(f"the experiment broke a rule of NAND: {outcome}")
    return outcomes


def by_stage(nand: Bench, measure: str) -> dict[str, float]:
    """`measure` is "time" or "energy"; the dies' are summed."""
    stats = nand.stats()
    dies = range(nand.geometry.dies)
    return {
        stage: sum(stats[f"die{die}.{measure}.{stage}"] for die in dies)
        for stage in STAGES
    }


def play(
    nand: Bench, requests: Iterable[Request], scheduler: str, depth: int
) -> list[Outcome]:
    return _checked(nand.play(requests, scheduler=scheduler, depth=depth))


def stream(
    nand: Bench,
    op: str,
    size: int | None = None,
    scheduler: str = "plane-first",
    depth: int = 1,
) -> float:
    """MB/s through one block of every plane: the paper's swr and srd.

    By default the host sends a page for every plane, and waits for them all.
    """
    shape = nand.geometry
    row = shape.dies * shape.planes * shape.page_size
    total, size = row * shape.pages, size or row
    requests = [(op, offset, size) for offset in range(0, total, size)]
    play(nand, requests, scheduler, depth)
    return total / nand.now_ps * 1e6


@kept
def speed(op: str, planes: int = 1, dies: int = 1) -> float:
    return stream(package(planes=planes, dies=dies), op)


@kept
def in_mode(
    op: str, mode: str, dies: int = 1, timing: str = "varied"
) -> float:
    """MB/s of MLC1."""
    nand = _in_mode(mode, "mlc1", dies, timing)
    return stream(nand, op, depth=_depth_for(mode))


@kept
def shares(op: str, planes: int, cached: bool = False) -> dict[str, float]:
    """Each stage's percentage of the time. With a cache they overlap."""
    [mode] = (name for name in MODES if MODES[name] == (planes, cached))
    nand = _in_mode(mode, "mlc1", 1)
    stream(nand, op, depth=_depth_for(mode))
    times = by_stage(nand, "time")
    return {stage: 100 * time / nand.now_ps for stage, time in times.items()}


def percentages(amounts: Mapping[str, float]) -> dict[str, float]:
    total = sum(amounts.values())
    return {name: 100 * amount / total for name, amount in amounts.items()}


@kept
def cycles(op: str, mode: str) -> list[tuple[str, float, float]]:
    """The kind, start and end in us of each step of 16 pages of MLC2."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "bus.csv")
        nand = _in_mode(mode, "mlc2", 1, bus_trace=trace)
        size = nand.geometry.planes * nand.geometry.page_size
        offsets = range(0, 16 * nand.geometry.page_size, size)
        requests = [(op, offset, size) for offset in offsets]
        play(nand, requests, "plane-first", _depth_for(mode))
        return [
            (row.kind, row.start / 1e6, row.end / 1e6)
            for row in BusTrace(trace)
        ]


def energy_of(
    operation: str, more: Mapping[str, object] | None = None
) -> dict[str, float]:
    """In uJ, by stage."""
    nand = bench("nandflashsim-qdp", more)
    _checked([getattr(nand, operation)(Address())])
    return {k: 1e6 * each for k, each in by_stage(nand, "energy").items()}


def microjoules(operation: str) -> float:
    return sum(energy_of(operation).values())


@kept
def energy_shares(workload: str) -> dict[str, float]:
    nand = bench("nandflashsim-qdp")
    replay(nand, generated(workload, 300))
    return percentages(by_stage(nand, "energy"))


@kept
def migrate(mode: str, blocks: int) -> tuple[float, float]:
    """The ms and mJ to erase blocks, copy others to them, and erase those."""
    width, commands = MIGRATIONS[mode]
    cached = commands == "cache"
    nand = package(
        more={"channel.cache_read": cached, "channel.cache_program": cached}
    )
    outcomes: list[Outcome] = []
    for block in range(blocks // width):
        pages = [
            Address(0, plane, block, page)
            for page in range(nand.geometry.pages)
            for plane in range(width)
        ]
        targets = [at._replace(block=blocks + block) for at in pages]
        with nand.together():
            outcomes += map(nand.erase, targets[:width])
            if commands == "copyback":
                outcomes += map(nand.copyback, pages, targets)
            else:
                outcomes += [
                    *map(nand.read, pages),
                    *map(nand.program, targets),
                ]
            outcomes += map(nand.erase, pages[:width])
    _checked(outcomes)
    return nand.now_ps / 1e9, sum(by_stage(nand, "energy").values()) * 1e3


def generated(workload: str, count: int = 1000) -> list[Request]:
    """Random requests, of exponential sizes, with a table's means."""
    writes, write_kib, read_kib = (WORKLOADS | ANDROID)[workload]
    rng = stream_for(workload)
    requests = []
    for _ in range(count):
        write = rng.random() < writes
        mean = 2 * (write_kib if write else read_kib)
        sectors = max(round(rng.expovariate(1 / mean)), 1)
        offset = 512 * rng.randrange(1 << 20)
        requests.append(("write" if write else "read", offset, 512 * sectors))
    return requests


def applications() -> list[str]:
    return list(real_traces() or WORKLOADS)


def requests_of(application: str) -> list[Request]:
    return real_traces().get(application, [])[:500] or generated(
        application, 500
    )


def replay(nand: Bench, requests: Iterable[Request]) -> float:
    """IOPS."""
    return len(_replayed(nand, requests)) / nand.now_ps * 1e12


def latencies_ms(application: str) -> list[float]:
    outcomes = _replayed(package("mlc2", dies=2), requests_of(application))
    return sorted(outcome.latency_us / 1000 for outcome in outcomes)


def _replayed(nand: Bench, requests: Iterable[Request]) -> list[Outcome]:
    """Pages cannot be rewritten, so writes go to the next free ones."""
    shape = nand.geometry
    placed, free = [], 0
    for op, offset, size in requests:
        if op == "write":
            placed.append((op, free, size))
            free += size + -size % shape.page_size
        else:
            placed.append((op, offset % (shape.capacity - size), size))
    return play(nand, placed, "plane-first", QUEUE_DEPTH)


@kept
def iops(workload: str, planes: int = 1, dies: int = 1) -> float:
    return replay(package(planes=planes, dies=dies), requests_of(workload))


@kept
def contention(part: str, dies: int) -> float:
    """The percentage of dies' working time that is a wait for the bus."""
    each = []
    for workload in applications():
        nand = package(part, dies=dies)
        replay(nand, requests_of(workload))
        waits = nand.stats()["time.contention"]
        working = sum(by_stage(nand, "time").values())
        each.append(100 * waits / (waits + working))
    return sum(each) / len(each)


@kept
def scheduled(scheduler: str, op: str, kib: int) -> float:
    return stream(package(dies=2), op, kib * KIB, scheduler)


def timed(timing: str, op: str) -> float:
    return in_mode(op, "legacy", 1, timing)


@kept
def with_pages(op: str, kib: int, dies: int = 2) -> float:
    nand = package(dies=dies, more={"geometry.page_size": kib * KIB})
    return stream(nand, op)
