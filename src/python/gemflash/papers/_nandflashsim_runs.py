"""NANDFlashSim's experiments, each on a bench with no firmware."""

import random
from collections.abc import Iterable, Mapping
from functools import cache

from ..nand import Address, Bench, Outcome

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

Request = tuple[str, int, int]


def package(
    part: str = "mlc1",
    planes: int = 2,
    dies: int = 1,
    more: Mapping[str, object] | None = None,
) -> Bench:
    shape = {"geometry.planes": planes, "geometry.dies": dies}
    return Bench(
        f"nandflashsim-{part}", {**shape, **(more or {})}, keep_data=False
    )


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
) -> None:
    outcomes = nand.play(requests, scheduler=scheduler, depth=depth)
    assert all(outcomes), next(str(one) for one in outcomes if not one)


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


@cache
def speed(op: str, planes: int = 1, dies: int = 1) -> float:
    return stream(package(planes=planes, dies=dies), op)


def shares(op: str, planes: int) -> dict[str, float]:
    """Each stage's percentage of the time."""
    nand = package(planes=planes)
    stream(nand, op)
    times = by_stage(nand, "time")
    return {stage: 100 * time / nand.now_ps for stage, time in times.items()}


def microjoules(operation: str) -> float:
    nand = Bench("nandflashsim-qdp", keep_data=False)
    assert getattr(nand, operation)(Address())
    return sum(by_stage(nand, "energy").values()) * 1e6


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
    assert all(outcomes)
    return nand.now_ps / 1e9, sum(by_stage(nand, "energy").values()) * 1e3


def generated(workload: str, count: int = 1000) -> list[Request]:
    """Random requests, of exponential sizes, with Table II's means."""
    writes, write_kib, read_kib = WORKLOADS[workload]
    rng = random.Random(workload)
    requests = []
    for _ in range(count):
        write = rng.random() < writes
        mean = 2 * (write_kib if write else read_kib)
        sectors = max(round(rng.expovariate(1 / mean)), 1)
        offset = 512 * rng.randrange(1 << 20)
        requests.append(("write" if write else "read", offset, 512 * sectors))
    return requests


def replay(nand: Bench, requests: Iterable[Request]) -> float:
    """IOPS. Pages cannot be rewritten, so writes go to the next free ones."""
    shape = nand.geometry
    placed, free = [], 0
    for op, offset, size in requests:
        if op == "write":
            placed.append((op, free, size))
            free += size + -size % shape.page_size
        else:
            placed.append((op, offset % (shape.capacity - size), size))
    play(nand, placed, "plane-first", QUEUE_DEPTH)
    return len(placed) / nand.now_ps * 1e12


@cache
def iops(workload: str, planes: int = 1, dies: int = 1) -> float:
    return replay(package(planes=planes, dies=dies), generated(workload))


@cache
def contention(part: str, dies: int) -> float:
    """The percentage of dies' working time that is a wait for the bus."""
    percentages = []
    for workload in WORKLOADS:
        nand = package(part, dies=dies)
        replay(nand, generated(workload))
        waits = nand.stats()["time.contention"]
        working = sum(by_stage(nand, "time").values())
        percentages.append(100 * waits / (waits + working))
    return sum(percentages) / len(percentages)


@cache
def scheduled(scheduler: str, op: str, kib: int) -> float:
    return stream(package(dies=2), op, kib * KIB, scheduler)


@cache
def timed(timing: str, op: str) -> float:
    return stream(package(planes=1, more={"nand.timing": timing}), op)


@cache
def with_pages(op: str, kib: int) -> float:
    nand = package(dies=2, more={"geometry.page_size": kib * KIB})
    return stream(nand, op)
