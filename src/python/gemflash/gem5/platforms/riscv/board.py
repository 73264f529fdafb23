"""A RiscvBoard's PCI slots, for NVMe drives."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...release import join_pci
from ..slots import require_pci, set_kernel, take_slot

# There are four interrupt lines, and Ethernet is device 0.
FIRST_SLOT, SLOTS = 1, 3


def set_kernel_workload(
    board: Any,
    kernel: str | Path,
    arguments: Sequence[str],
    loader: str,
    disk: str | None = None,
) -> None:
    import m5
    from gem5.resources.resource import DiskImageResource

    set_kernel(board, kernel, arguments)
    board._bootloader = [loader]
    # The board wires its devices only as it gets a disk.
    if not disk:
        disk = str(Path(m5.options.outdir, "no-disk.img"))
        Path(disk).write_bytes(bytes(512))
    board._add_disk_to_board(DiskImageResource(disk))


def takes_msix(board: Any) -> bool:
    return False


reserve_slots = require_pci


def plug_in(board: Any, nvme: Any) -> None:
    require_pci(board)
    nvme.pci_dev = FIRST_SLOT + take_slot(board, nvme, SLOTS)
    nvme.pci_func = 0
    join_pci(board, board.platform, nvme)
