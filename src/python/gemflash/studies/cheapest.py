"""Finds the cheapest of a set of drive designs that meets a target."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..drive import Drive
from ..results.result import Result
from ..support.errors import InputError
from .designs import (
    MOST_DESIGNS,
    PARTS,
    check_prices,
    cost,
    grid,
    part_counts,
    run_whole,
)

if TYPE_CHECKING:
    from ..workload import Workload

__all__ = [
    "MOST_DESIGNS",
    "PARTS",
    "Design",
    "cost",
    "grid",
    "part_counts",
    "search",
    "sustained_share",
]

Changes = Mapping[str, object]


@dataclass
class Design:
    changes: Changes
    cost: float = math.inf
    refusal: str | None = None
    """Why the settings cannot go together."""
    result: Result | None = field(default=None, repr=False)
    """None if it was refused, or a cheaper design met the target first."""
    meets: bool = False


def sustained_share(result: Result) -> float:
    """The factor on a run's rates if the time to drain the buffer counts.

    Without it, a slow design would pass for as long as its write buffer had
    room.
    """
    host = result.stats.host
    return float(host.time / host.active) if host.active else 1.0


def search(
    designs: Iterable[Changes],
    workload: "Workload",
    target: Callable[[Result], bool],
    *,
    build: Callable[[Changes], Drive] = lambda changes: Drive(None, changes),
    prices: Mapping[str, float] | None = None,
    **options: Any,
) -> list[Design]:
    """Runs designs from the cheapest up, until one meets the target.

    It does not assume that a dearer design is faster. It returns all designs
    by cost, with equal ones in the order given. `options` go to `Drive.run`.
    """
    prices = prices or {}
    found = [Design(changes) for changes in designs]
    drives = {}
    for design in found:
        try:
            drives[id(design)] = build(design.changes)
        except InputError as error:
            design.refusal = str(error)
        else:
            design.cost = cost(drives[id(design)], prices)
    _check_values(found)
    check_prices(prices, list(drives.values()))
    found.sort(key=lambda design: design.cost)
    for design in found[: len(drives)]:
        design.result = run_whole(drives[id(design)], workload, **options)
        design.meets = target(design.result)
        if design.meets:
            break
    return found


def _check_values(designs: Sequence[Design]) -> None:
    """Raises if some value is refused in every design that has it.

    That is a mistake in the input, unlike a mix of values that cannot go
    together.
    """

    def pairs(design: Design) -> set[tuple[str, str]]:
        return {(key, str(value)) for key, value in design.changes.items()}

    accepted = {
        pair for each in designs if not each.refusal for pair in pairs(each)
    }
    for design in designs:
        if design.refusal and not (accepted and pairs(design) <= accepted):
            raise InputError(design.refusal)
