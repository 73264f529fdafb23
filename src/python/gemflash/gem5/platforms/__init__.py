"""What depends on the ISA: a folder for each of gem5's boards.

Its `board` module has the slots for drives, and its `machine` module the
computer that `gemflash linux` boots.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...support.errors import InputError
from .arm import board as arm
from .riscv import board as riscv
from .x86 import board as x86

_BOARDS = {"X86Board": x86, "ArmBoard": arm, "RiscvBoard": riscv}


def _platform_of(board: Any) -> Any:
    # By name, as gem5 has a board's class only if it has the ISA.
    for kind in type(board).__mro__:
        if kind.__name__ in _BOARDS:
            return _BOARDS[kind.__name__]
    raise InputError(
        "a drive needs an X86Board, ArmBoard or RiscvBoard in full-system mode"
    )


def set_kernel_workload(
    board: Any,
    kernel: str | Path,
    arguments: Sequence[str],
    loader: str | Path | None = None,
) -> None:
    """As a board's set_kernel_disk_workload, but with no disk.

    `loader` is the boot loader, which Arm and RISC-V need.
    """
    platform = _platform_of(board)
    if (loader is None) != (platform is x86):
        raise InputError("loader: give one on Arm and RISC-V, but not on x86")
    loaders = [str(loader)] if loader else []
    platform.set_kernel_workload(board, kernel, arguments, *loaders)


def reserve_slots(board: Any) -> None:
    """Describes the drives' slots to Linux.

    plug_in calls it. Call it yourself to add drives after a checkpoint.
    """
    _platform_of(board).reserve_slots(board)


def takes_msix(board: Any) -> bool:
    return bool(_platform_of(board).takes_msix(board))


def plug_in(board: Any, nvme: Any) -> None:
    """Makes `nvme` the board's next PCI device, as board.nvme0 and on.

    On a board that cannot take MSI-X, it uses INTx.
    """
    _platform_of(board).plug_in(board, nvme)
    if not takes_msix(board):
        nvme.interrupts = "intx"
