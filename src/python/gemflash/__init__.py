"""Cycle-level NAND flash and an NVMe SSD, in gem5 or on their own."""

import importlib
from typing import Any

from . import _released
from .support.version import __version__ as __version__

# Loaded on first use: gem5's interpreter imports this package too, and has
# neither the compiled model nor any library but the standard one.
_HOMES = {
    "Clock": "workload.closed_loop",
    "Drive": "drive",
    "InputError": "support.errors",
    "Job": "workload",
    "OutputError": "support.errors",
    "Report": "report",
    "Result": "results.result",
    "RunError": "support.errors",
    "Sweep": "studies.sweep",
    "Trace": "workload",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        return _released.former_member(__name__, name)
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
