"""Grids of settings, workloads and seeds, run on Dask."""

from .hosts import Gem5, Linux
from .results import Failure, Results, load
from .study import Sweep
from .summary import METRICS, interval, pareto_front, run_rows, summarise

__all__ = [
    "METRICS",
    "Failure",
    "Gem5",
    "Linux",
    "Results",
    "Sweep",
    "interval",
    "load",
    "pareto_front",
    "run_rows",
    "summarise",
]
