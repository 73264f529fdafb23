"""Searches page size, block size and cell type for a workload, after Bang."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ..drive import Drive
from ..results.result import Result
from ..settings.config import DriveSource
from ..support.errors import InputError
from ..support.sizes import size_text
from .designs import run_whole, undominated

BASES = ("bang-slc", "bang-mlc")
PAGE_SIZES = tuple(512 << step for step in range(10))
BLOCK_PAGES = (64, 128, 256, 512, 1024)


@dataclass(frozen=True)
class Design:
    base: str
    cell: str
    page_size: int
    pages: int
    blocks: int
    mb_per_s: float
    cost: float
    """Bang's area cost, for each GiB of capacity."""
    energy_j: float
    """By Bang's equation 12."""
    collections: int
    update_ratio: float | None
    read_modify_ratio: float | None

    def __str__(self) -> str:
        return (
            f"{self.cell.upper()}, {size_text(self.page_size)} pages, "
            f"{self.pages} a block"
        )

    def beats(self, other: "Design") -> bool:
        return len(front := pareto_front([self, other])) == 1 and self in front


# Lower is better. Cost settles ties, as between blocks that never collect.
GOALS: dict[str, Callable[[Design], tuple[float, float]]] = {
    "performance": lambda one: (-one.mb_per_s, one.cost),
    "cost": lambda one: (one.cost, -one.mb_per_s),
    "energy": lambda one: (one.energy_j, one.cost),
    "balanced": lambda one: (one.cost * one.energy_j / one.mb_per_s, one.cost),
}


def reshaped(
    base: DriveSource,
    page_size: int,
    pages: int,
    capacity: int | None = None,
    settings: Mapping[str, object] | None = None,
    **options: Any,
) -> Drive:
    """`base` with other pages and blocks, and at least `capacity` bytes."""
    facts = Drive(base, settings).facts
    flash = facts["physical_bytes"]
    if capacity is not None:
        # A hundredth more covers the rounding of capacity to whole units.
        flash = flash * capacity * 101 // (facts["capacity_bytes"] * 100)
    stripe = facts["dies"] * facts["planes"] * pages * page_size
    shape = {
        "geometry.page_size": page_size,
        "geometry.pages": pages,
        "geometry.blocks": -(-flash // stripe),
    }
    return Drive(base, {**(settings or {}), **shape}, **options)


def search(
    workload: Any,
    *,
    bases: Sequence[str] = BASES,
    page_sizes: Sequence[int] = PAGE_SIZES,
    block_pages: Sequence[int] = BLOCK_PAGES,
    capacity: int | None = None,
    settings: Mapping[str, object] | None = None,
    precondition: str = "fill",
    seed: int = 1,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
    **run_options: Any,
) -> tuple[list[Design], list[str]]:
    """Runs every design; gives those that can exist, and why others cannot.

    Each of `bases` is a drive with one type of cell.
    """
    for base in bases:
        Drive(base, settings, precondition=precondition, seed=seed)
    designs, refusals = [], []
    grid = list(product(bases, page_sizes, block_pages))
    for base, page_size, pages in progress(grid):
        try:
            drive = reshaped(
                *(base, page_size, pages, capacity, settings),
                precondition=precondition,
                seed=seed,
            )
        except InputError as error:
            refusals.append(
                f"{base} with {pages} pages of {size_text(page_size)}: {error}"
            )
            continue
        result = run_whole(drive, workload, **run_options)
        if not result.mb_per_s:
            raise InputError(
                "the workload moves no data to or from flash, so no design "
                "is better; give it reads of mapped addresses, or writes"
            )
        designs.append(_design(base, drive, result))
    if not designs:
        raise InputError(f"no design can exist; for example {refusals[0]}")
    return designs, refusals


def _design(base: str, drive: Drive, result: Result) -> Design:
    return Design(
        base=base,
        cell=drive.settings["nand.cell"],
        page_size=drive.facts["page_bytes"],
        pages=drive.facts["pages"],
        blocks=drive.facts["blocks"],
        mb_per_s=result.mb_per_s,
        cost=result.design.area_cost / (drive.capacity / 2**30),
        energy_j=result.design.energy_j.total,
        collections=result.stats.ftl.collections,
        update_ratio=result.design.update_ratio,
        read_modify_ratio=result.design.read_modify_ratio,
    )


def best(designs: Sequence[Design], goal: str = "balanced") -> Design:
    return min(designs, key=GOALS[goal])


def pareto_front(designs: Sequence[Design]) -> list[Design]:
    return undominated(designs, lambda d: (-d.mb_per_s, d.cost, d.energy_j))


def plot(
    designs: Sequence[Design], path: Path, goal: str = "balanced"
) -> None:
    from ..support.plots import panels

    chosen, front = best(designs, goal), pareto_front(designs)
    labels = {"cost": "area cost per GiB", "energy_j": "energy (J)"}
    with panels(path, "Performance against cost and energy", 2) as row:
        for axes, (field, label) in zip(row, labels.items(), strict=True):
            groups: list[tuple[str, list[Design], dict[str, Any]]] = [
                (
                    cell.upper(),
                    [d for d in designs if d.cell == cell],
                    {"s": 14},
                )
                for cell in dict.fromkeys(one.cell for one in designs)
            ]
            ring = {"s": 60, "facecolors": "none", "edgecolors": "black"}
            star = {"s": 160, "marker": "*", "color": "crimson"}
            groups.append(("Pareto front", front, ring))
            groups.append((str(chosen), [chosen], star))
            for name, members, style in groups:
                axes.scatter(
                    [getattr(one, field) for one in members],
                    [one.mb_per_s for one in members],
                    label=name,
                    **style,
                )
            axes.set(xlabel=label, ylabel="MB/s")
        row[0].locator_params(axis="x", nbins=5)
        row[1].set_xscale("log")
