"""Finds the cheapest of a set of drive designs that meets a target."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import config
from .drive import Drive
from .errors import InputError
from .result import Result

if TYPE_CHECKING:
    from .workload import Workload

PARTS = ("die", "channel", "dram", "core", "decoder", "dma")
MOST_DESIGNS = 10_000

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


def grid(choices: Mapping[str, Sequence[object]]) -> list[dict[str, object]]:
    """Every combination of the keys' values."""
    count = math.prod(map(len, choices.values()))
    if not 0 < count <= MOST_DESIGNS:
        raise InputError(
            f"{count:,} designs: give from 1 to {MOST_DESIGNS:,}, with at "
            "least one value for each key"
        )
    return [
        dict(zip(choices, values, strict=True))
        for values in itertools.product(*choices.values())
    ]


def part_counts(drive: Drive) -> dict[str, int]:
    tree, facts = config.nested(drive.settings), drive.facts
    dram, ecc = tree["dram"], tree["ecc"]
    decoders = ecc["decoders"] * facts["channels"]
    return {
        "die": facts["dies"],
        "channel": facts["channels"],
        "dram": 0 if dram["type"] == "none" else dram["buffers"],
        "core": facts["cores"],
        "decoder": 0 if ecc["type"] == "none" else decoders,
        "dma": facts["dma_engines"],
    }


def cost(drive: Drive, prices: Mapping[str, float]) -> float:
    """A part costs 1 unless priced; "KEY:VALUE" prices a setting's value."""
    counts = part_counts(drive)
    return sum(counts[part] * prices.get(part, 1) for part in PARTS) + sum(
        prices.get(f"{key}:{text}", 0) for key, text in drive.settings.items()
    )


def sustained_share(result: Result) -> float:
    """What is left of a run's rates if they count the buffer's emptying.

    Else a slow design would pass for as long as its buffer has room.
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

    So nothing is assumed of how speed follows cost. Returns them all by cost,
    with equal ones in the order given. `options` go to `Drive.run`.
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
    _check_prices(prices, list(drives.values()))
    found.sort(key=lambda design: design.cost)
    for design in found[: len(drives)]:
        design.result = drives[id(design)].run(workload, **options)
        if design.result["partial"]:
            raise KeyboardInterrupt
        design.meets = target(design.result)
        if design.meets:
            break
    return found


def _check_values(designs: Sequence[Design]) -> None:
    """A value that no design accepts is a mistake, not a dead end."""

    def pairs(design: Design) -> set[tuple[str, str]]:
        return {(key, str(value)) for key, value in design.changes.items()}

    accepted = {
        pair for each in designs if not each.refusal for pair in pairs(each)
    }
    for design in designs:
        if design.refusal and not (accepted and pairs(design) <= accepted):
            raise InputError(design.refusal)


def _check_prices(prices: Mapping[str, float], drives: list[Drive]) -> None:
    for name, price in prices.items():
        key, _, value = name.partition(":")
        if name not in PARTS and not any(
            drive.settings.get(key) == value for drive in drives
        ):
            raise InputError(
                f"price of {name}: no design has that; name one of "
                f"{', '.join(PARTS)}, or KEY:VALUE as a design spells it"
            )
        if not 0 <= price < 1e15:
            raise InputError(
                f"price of {name}: cannot use {price}; give 0 to 1e15"
            )
