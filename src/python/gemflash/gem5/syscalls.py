"""Puts a folder's files on a drive, for a program under syscall emulation."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from m5 import objects
from m5.objects import FlashFolder, FlashSyscalls

from ..support.errors import InputError
from .front import add_numbered, with_drive


def syscalls_of(board: Any) -> Any:
    """The board's FlashSyscalls, which the first call puts in place."""
    workload = board.workload
    if isinstance(workload, FlashSyscalls):
        return workload
    kinds = [
        getattr(objects, f"{isa}EmuLinux", ())
        for isa in ("X86", "Arm", "Riscv")
    ]
    if not isinstance(workload, tuple(kinds)):
        raise InputError(
            "set the board's workload to an x86-64, AArch64 or RV64 Linux "
            "program first, as with set_se_binary_workload"
        )
    board.clear_child("workload")
    board.workload = FlashSyscalls(inner=workload)
    return board.workload


def mount(board: Any, files: Any) -> Any:
    """Adds a wired FlashFolder to the board, as board.folder0 and on."""
    syscalls = syscalls_of(board)
    root = Path(files.folder).resolve()
    for other in syscalls.folders:
        taken = Path(other.folder).resolve()
        if root.is_relative_to(taken) or taken.is_relative_to(root):
            raise InputError(
                f"{root} and {taken} overlap; give each drive its own folder"
            )
    add_numbered(board, "folder", files)
    syscalls.folders = [*syscalls.folders, files]
    return files


def mount_drive(
    board: Any,
    folder: str | Path,
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **start: Any,
) -> Any:
    """Gives file I/O under `folder` a drive's timing; returns a FlashFolder.

    `board` is a board or System whose workload is set. The other arguments
    are make_drive's, whose result is the `controller` child; `settings` may
    hold those of `files` too.
    """
    files = FlashFolder(folder=str(folder))
    return mount(board, with_drive(files, drive, settings, start))
