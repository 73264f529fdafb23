"""What the searches and sweeps share: grids, cost and the Pareto front."""

import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..drive import Drive
from ..results.result import Result
from ..settings import config
from ..support.errors import InputError

PARTS = ("die", "channel", "dram", "core", "decoder", "dma")
MOST_DESIGNS = 10_000

T = TypeVar("T")


def grid(choices: Mapping[str, Sequence[T]]) -> list[dict[str, T]]:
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


def run_whole(drive: Drive, workload: Any, **options: Any) -> Result:
    """As `Drive.run`, but Ctrl-C stops the study instead of shortening a run.

    A partial result would pass for the design's own.
    """
    result = drive.run(workload, **options)
    if result.partial:
        raise KeyboardInterrupt
    return result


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


def check_prices(prices: Mapping[str, float], drives: list[Drive]) -> None:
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


def undominated(
    items: Sequence[T], scores: Callable[[T], tuple[float, ...]]
) -> list[T]:
    """The Pareto front of `items`. Lower scores are better.

    An item is left out if another is better in one score and no worse in the
    rest.
    """
    scored = list(map(scores, items))
    front: list[tuple[float, ...]] = []
    # In this order, only an earlier one can beat a later one.
    for ours in sorted(set(scored)):
        if not any(all(map(operator.le, theirs, ours)) for theirs in front):
            front.append(ours)
    best = set(front)
    return [item for at, item in enumerate(items) if scored[at] in best]
