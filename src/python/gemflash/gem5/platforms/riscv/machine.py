"""The RISC-V computer that `gemflash linux` boots."""

from typing import Any

from gem5.components.boards.riscv_board import RiscvBoard
from m5 import objects

from ....launch.plan import ARGUMENTS_BY_ISA, Plan
from ..parts import make_for_linux
from .board import set_kernel_workload

# Just above the device tree.
INITRD_ADDRESS = 0x88000000


def make_board(plan: Plan) -> Any:
    board = make_for_linux(RiscvBoard, plan)
    # gem5's checkpoints lose the rules of physical memory protection, after
    # which Linux may touch nothing. So these cores have none.
    for part in board.get_processor().descendants():
        if isinstance(part, objects.PMP):
            part.pmp_entries = 0
    arguments = [*ARGUMENTS_BY_ISA["riscv"], *plan.kernel_arguments]
    set_kernel_workload(board, plan.kernel, arguments, plan.loader, plan.disk)
    board.workload.exit_on_kernel_oops = True
    board.workload.initrd_filename = plan.initramfs
    board.workload.initrd_addr = INITRD_ADDRESS
    return board
