"""Cycle-level NAND flash and an NVMe SSD, in gem5 or on their own."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Loaded on first use: gem5's interpreter imports this package too, and has
# neither the compiled model nor any library but the standard one.
_HOMES = {
    "Drive": "drive",
    "InputError": "errors",
    "Job": "workload",
    "Report": "report",
    "Result": "result",
    "RunError": "errors",
    "Sweep": "sweep",
    "Trace": "workload",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gemflash' has no attribute '{name}'")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
