"""Endurance ratings, by JESD218's relation as SSDExplorer's equation 1."""

from collections.abc import Mapping
from typing import Any


def bytes_written(
    capacity: float, cycles: float, waf: float, wear_ratio: float = 2
) -> float:
    """What the host can write until the most worn block has had `cycles`."""
    return capacity * cycles / (wear_ratio * waf)


def years(written: float, capacity: float, writes_per_day: float) -> float:
    return written / (capacity * writes_per_day * 365)


def rating(facts: Mapping[str, Any], waf: float | None) -> dict[str, Any]:
    """The rating at a run's write amplification; None if it wrote nothing."""
    cycles, capacity = facts["rated_cycles"], facts["capacity_bytes"]
    if "zones" in facts:
        # The addresses past each zone's capacity hold nothing.
        capacity = facts["mapped_bytes"]
    if not waf:
        return {"cycles": cycles, "bytes": None, "years": None}
    written = bytes_written(capacity, cycles, waf, facts["wear_ratio"])
    return {
        "cycles": cycles,
        "bytes": written,
        "years": years(written, capacity, facts["writes_per_day"]),
    }
