"""What every board's slots for drives have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...support.errors import InputError
from ..front import numbered


def set_kernel(
    board: Any, kernel: str | Path, arguments: Sequence[str]
) -> None:
    board.set_is_workload_set(True)
    board._set_fullsystem(True)
    board.workload.object_file = str(kernel)
    board.workload.command_line = " ".join(arguments)


def require_pci(board: Any) -> None:
    if not board.is_workload_set():
        raise InputError(
            "set the board's workload before adding a drive: until then it "
            "has no PCI bus"
        )
    if not board.is_fullsystem():
        raise InputError("a drive needs a board in full-system mode")


def drives_of(board: Any) -> list[Any]:
    """The NvmeSsds that plug_in has added, in order."""
    return numbered(board, "nvme")


def take_slot(board: Any, nvme: Any, slots: int) -> int:
    """Makes `nvme` board.nvme0 or the next, and gives that number."""
    index = len(drives_of(board))
    if index >= slots:
        raise InputError(f"the board has interrupt pins for {index} drives")
    setattr(board, f"nvme{index}", nvme)
    # MESI_Two_Level's directory panics on a write such as a completion entry.
    nvme.whole_lines = board.get_cache_hierarchy().is_ruby()
    return index
