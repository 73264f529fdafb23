"""The Arm computer that `gemflash linux` boots."""

from typing import Any

from gem5.components.boards.arm_board import ArmBoard
from gem5.resources.resource import DiskImageResource
from m5 import objects

from ....launch.plan import ARGUMENTS_BY_ISA, Plan
from ..parts import make_for_linux
from .board import reserve_slots, set_kernel_workload


def make_board(plan: Plan) -> Any:
    # It starts at EL1, so the loader has no firmware's work to do.
    release = objects.ArmDefaultRelease.for_kvm()
    # gem5 would advertise this instruction, though it lacks it.
    release.remove(objects.ArmExtension("FEAT_PMULL"))
    board = make_for_linux(
        ArmBoard,
        plan,
        # The one platform of this board that can take MSI-X.
        platform=objects.VExpress_GEM5_V1(),
        release=release,
    )
    arguments = [*ARGUMENTS_BY_ISA["arm"], *plan.kernel_arguments]
    set_kernel_workload(board, plan.kernel, arguments, plan.loader)
    board.workload.on_oops = "DumpDmesgAndExit"
    board.workload.initrd_filename = plan.initramfs
    reserve_slots(board)
    if plan.disk:
        board._add_disk_to_board(DiskImageResource(plan.disk))
    return board
