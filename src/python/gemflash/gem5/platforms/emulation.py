"""The computer on which `gemflash se` runs a program, with no kernel."""

from pathlib import Path
from typing import Any

from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.processors.base_cpu_processor import BaseCPUProcessor
from gem5.resources.resource import BinaryResource
from m5 import objects
from m5.core import setInterpDir

from ...launch.se_plan import SePlan
from ..release import clocked
from .parts import CLOCK, MODELS, cores, make


def make_board(plan: SePlan) -> Any:
    cpus = clocked(BaseCPUProcessor, CLOCK, cores(plan, MODELS[plan.cpu]))
    board = make(SimpleBoard, plan, cpus)
    if plan.sysroot:
        setInterpDir(plan.sysroot)
        board.redirect_paths = [
            objects.RedirectPath(
                app_path="/lib", host_paths=[f"{plan.sysroot}/lib"]
            )
        ]
    board.set_se_binary_workload(
        BinaryResource(plan.program),
        exit_on_work_items=False,
        stdout_file=Path(plan.outputs[0]),
        stderr_file=Path(plan.outputs[1]),
        env_list=plan.environment,
    )
    [process] = board.get_processor().get_cores()[0].core.workload
    process.cmd = plan.arguments
    return board
