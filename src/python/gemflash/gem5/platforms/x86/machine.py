"""The x86 computer that `gemflash linux` boots."""

import struct
from pathlib import Path
from typing import Any

from gem5.components.boards.x86_board import X86Board
from gem5.resources.resource import DiskImageResource

from ....launch.plan import KERNEL_ARGUMENTS, Plan
from ...release import stops_at_panics
from ..parts import MODELS, make_for_linux
from .board import reserve_slots, set_kernel_workload

# Programs written for 0.1.0 may use it.
CPUS = {name: f"X86{model}" for name, model in MODELS.items()}
# Where gem5 puts boot_params, plus the offset of type_of_loader.
LOADER_FIELDS = 0x90200 + 0x210
UNKNOWN_LOADER = 0xFF


def _add_initrd(board: Any, plan: Plan) -> None:
    """gem5's x86 has no initrd, so load one and point boot_params at it."""
    archive = Path(plan.initramfs)
    size = archive.stat().st_size
    address = (plan.memory - size) & -4096
    fields = archive.with_name("boot_params")
    fields.write_bytes(struct.pack("<B7xII", UNKNOWN_LOADER, address, size))
    board.workload.extras = [str(archive), str(fields)]
    board.workload.extras_addrs = [address, LOADER_FIELDS]


def make_board(plan: Plan) -> Any:
    board = make_for_linux(X86Board, plan)
    # Process 1 makes /dev/dax0.0 if it gets this argument.
    dax = ["flash_memory=1"] if plan.dax else []
    set_kernel_workload(
        board, plan.kernel, [*KERNEL_ARGUMENTS, *dax, *plan.kernel_arguments]
    )
    if stops_at_panics(board.workload):
        board.workload.exit_on_kernel_oops = True
    else:
        # The console is watched for panics instead.
        board.workload.command_line = (
            f"oops=panic {board.workload.command_line}"
        )
    reserve_slots(board)
    if not plan.restore:
        _add_initrd(board, plan)
    if plan.disk:
        board._add_disk_to_board(DiskImageResource(plan.disk))
    else:
        # Hide the IDE controller: an empty PCI slot reads as all ones, so
        # Linux spends no time probing it.
        ide = board.pc.south_bridge.ide
        ide.VendorID = ide.DeviceID = 0xFFFF
    return board
