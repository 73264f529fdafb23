"""Finds a drive's spare from how its rate changes with the pattern of writes.

Each unit that is programmed for a write costs that program, and a share of
collection's reads. So the rates of all the patterns follow from their
amplifications, and those depend on the spare and not on any time.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from ....drive import Drive
from ....extension.chosen import Extensions
from ....settings.shrinking import PACED_GROUPS
from .loads import SequentialWrites, SteadyWrites
from .search import losses_of

# Effective over-provisioning, over the range of real drives.
_TRIED = np.geomspace(0.06, 0.9, 6)
_FINE = np.geomspace(_TRIED[0], _TRIED[-1], 400)
# Holds the spare near that of most drives if the points cannot tell it.
_USUAL_SPARE = 0.15
_PULL = 0.005
# Amplification depends on how many groups there are, but hardly on their size.
_MINIATURE = {
    "geometry.channels": 1,
    "geometry.ways": 1,
    "geometry.dies": 2,
    "geometry.planes": 1,
    "geometry.pages": 512,
    "geometry.page_size": "16KiB",
    "ftl.mapping_unit": "4KiB",
    "ftl.stripe_dies": 0,
    "ftl.pacing": "credit",
    "buffer.size": "64KiB",
}
_REQUESTS = 80_000


class Spare(NamedTuple):
    effective: float
    uniform_waf: float
    """Of uniform writes to the whole drive, without parity."""
    uniform_iops: float
    at_bound: bool
    misfit: float


class Amplifications:
    """Each pattern's amplification at any spare, from a miniature drive."""

    def __init__(
        self,
        loads: Sequence[SteadyWrites],
        groups: int,
        policies: dict[str, str],
        seed: int,
        pool: Executor,
        extensions: Extensions | None = None,
    ) -> None:
        self._loads = loads
        uniform = SteadyWrites("uniform", "random", 1, "", {"iops": 1})

        def measure(load: SteadyWrites, spare: float) -> float:
            settings = {
                **_MINIATURE,
                **policies,
                "geometry.blocks": groups,
                "ftl.over_provisioning": groups
                * (1 + spare)
                / (groups - PACED_GROUPS)
                - 1,
            }
            drive = Drive(
                "reference",
                settings,
                precondition="workload",
                seed=seed,
                extensions=extensions,
            )
            [job] = load.runs
            shallow = job.replace(iodepth=8, numjobs=1, requests=_REQUESTS)
            return float(drive.run(shallow).waf)

        runs = [
            [pool.submit(measure, load, spare) for spare in _TRIED]
            for load in (*loads, uniform)
        ]
        found = np.log([[run.result() for run in row] for row in runs])
        curves = PchipInterpolator(np.log(_TRIED), found, axis=1)
        self._by_spare = np.exp(curves(np.log(_FINE))).T

    def fit(
        self,
        sequential: Sequence[SequentialWrites],
        read_cost: float,
        parity_factor: float,
    ) -> Spare:
        """`read_cost` is the time to read a page over that to program it."""
        rates = [load.measured["iops"] for load in self._loads]
        rates += [load.units_per_second for load in sequential]
        counted = {
            at: one.waf for at, one in enumerate(self._loads) if one.waf
        }

        def judged(spare: float, wafs: np.ndarray) -> Spare:
            costs = wafs + read_cost * reads_for(wafs)
            own = [*costs[:-1], *np.ones(len(sequential))]
            # Each point's estimate of the rate with no collection.
            unhindered = np.log(np.multiply(rates, own))
            tried = np.linspace(unhindered.min(), unhindered.max(), 200)
            losses = losses_of(unhindered - tried[:, None]).sum(axis=1)
            counters = [
                wafs[at] * parity_factor / waf for at, waf in counted.items()
            ]
            loss = (
                losses.min()
                + losses_of(np.log(counters)).sum()
                + _PULL * np.log(spare / _USUAL_SPARE) ** 2
            )
            iops = np.exp(tried[losses.argmin()]) / costs[-1]
            at_bound = spare in (_FINE[0], _FINE[-1])
            return Spare(float(spare), wafs[-1], float(iops), at_bound, loss)

        return min(
            map(judged, _FINE, self._by_spare), key=lambda one: one.misfit
        )


def reads_for(waf: ArrayLike) -> np.ndarray:
    """The reading that collection does for each write, in units' worth.

    Half of a read's time is the sense, which a page of four units needs if any
    is valid. The other half is the transfer of the valid ones.
    """
    slots = np.maximum(waf, 1)
    dead = 1 / slots
    return np.asarray(slots * ((1 - dead**4) + (1 - dead)) / 2)
