"""How long a workload's reads and writes are."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..native import core

if TYPE_CHECKING:
    from .parts import Workload

_DRAWS = 100_000


def length_statistics(counts: Mapping[int, int]) -> dict[str, float] | None:
    """Summarises counts by length in bytes; None if there are none."""
    total = sum(counts.values())
    if not total:
        return None
    mode = min(counts, key=lambda length: (-counts[length], length))
    return {
        "mean_bytes": sum(size * n for size, n in counts.items()) / total,
        "mode_bytes": mode,
        "mode_share": counts[mode] / total,
    }


def request_length(
    workload: "Workload", seed: int = 1
) -> dict[str, float] | None:
    """The mean, the mode and the mode's share, without a run.

    A job is judged by its first 100,000 requests at most.
    """
    from .job import Job
    from .parts import parts_of

    counts: Counter[int] = Counter()
    for part in parts_of(workload):
        if isinstance(part, Job):
            draws = min(int(float(part["requests"])) or _DRAWS, _DRAWS)
            with part.blamed():
                counts.update(core.draw_lengths(part.settings, seed, draws))
        else:
            counts.update(part.scan(keep=False).totals.lengths)
    return length_statistics(counts)
