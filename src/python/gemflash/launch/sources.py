"""What gem5 needs of our sources, for both SConscript and the plug-in."""

import os
import re
from pathlib import Path

from ..settings.schema import DRIVE_LAYERS, declared_in, options_in
from ..support.compiling import model_headers
from ..support.paths import MODEL, PACKAGE
from .features import emulated_calls

ADAPTERS = MODEL / "gem5"
DECLARED_MODULE = "FlashDeclared.py"
DEBUG_FLAGS = {
    "FlashDie": "NAND commands and array operations",
    "FlashChannel": "Flash bus phases and status checks",
    "FlashFtl": "Mapping and garbage collection",
    "FlashController": "SSD requests, mapping and garbage collection",
    "NvmeSsd": "NVMe registers, commands and interrupts",
    "FlashFolder": "Emulated file I/O, and its page cache",
    "FlashMemory": "Accesses to memory-side flash, and its cache",
}
ALL_DEBUG_FLAGS = "FlashAll"


def model_sources() -> list[Path]:
    return sorted(
        path
        for path in MODEL.rglob("*.cc")
        if path.relative_to(MODEL).parts[0] not in ("gem5", "bindings")
    )


def adapter_sources() -> list[Path]:
    return sorted(ADAPTERS.rglob("*.cc"))


def sim_object_modules() -> dict[Path, list[str]]:
    """Each module for m5.objects, and the C++ SimObjects that it declares."""
    return {
        path: re.findall(r'^    type = "(\w+)"', path.read_text(), re.M)
        for path in sorted(ADAPTERS.rglob("*.py"))
    }


def declared_module(gem5_source: Path | None = None) -> str:
    """A module that freezes what the C++ is compiled with and against."""
    settings = {
        str(file.relative_to(MODEL)): [
            (each.kind, each.field, each.key, each.default, each.meaning)
            for each in declared_in(file)
        ]
        for file in sorted(MODEL.rglob("*.def"))
    }
    policy_keys = {
        layer: [each.key for each in options_in(layer)]
        for layer in DRIVE_LAYERS
    }
    calls = emulated_calls(gem5_source or Path(os.devnull))
    return (
        f"__all__ = []\nSETTINGS = {settings}\nPOLICY_KEYS = {policy_keys}\n"
        f"EMULATED_CALLS = {calls}\n"
    )


def import_path_module() -> str:
    """A module that lets a gem5 built with EXTRAS import gemflash."""
    return (
        f"import sys\n__all__ = []\nsys.path.append({str(PACKAGE.parent)!r})\n"
        # Extensions must be compiled with the same.
        f"HEADERS = {model_headers()!r}\n"
    )
