"""How long a workload's reads and writes are."""

from collections import Counter

from ..results.lengths import length_statistics
from ..support.native import core
from .jobs.job import Job
from .parts import Workload, parts_of

_DRAWS = 100_000


def request_length(
    workload: Workload, seed: int = 1
) -> dict[str, float] | None:
    """The mean, the mode and the mode's share, without a run.

    A job is judged by its first 100,000 requests at most.
    """
    counts: Counter[int] = Counter()
    for part in parts_of(workload):
        if isinstance(part, Job):
            draws = min(int(float(part["requests"])) or _DRAWS, _DRAWS)
            with part.blamed():
                counts.update(core.draw_lengths(part.settings, seed, draws))
        else:
            counts.update(part.scan(keep=False).totals.lengths)
    return length_statistics(counts)
