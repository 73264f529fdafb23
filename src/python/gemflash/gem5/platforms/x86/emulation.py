"""The computer on which `gemflash se` runs a program, with no kernel."""

from pathlib import Path
from typing import Any

from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.cachehierarchies.classic.private_l1_shared_l2_cache_hierarchy import (  # noqa: E501
    PrivateL1SharedL2CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.base_cpu_core import BaseCPUCore
from gem5.components.processors.base_cpu_processor import BaseCPUProcessor
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from m5 import objects

from ....launch.se_plan import SePlan
from .machine import CPUS


def make_board(plan: SePlan) -> Any:
    cpu = getattr(objects, CPUS[plan.cpu])
    board = SimpleBoard(
        clk_freq="3GHz",
        processor=BaseCPUProcessor(
            [BaseCPUCore(cpu(cpu_id=i), ISA.X86) for i in range(plan.cores)]
        ),
        memory=SingleChannelDDR4_2400(f"{plan.memory}B"),
        cache_hierarchy=NoCache()
        if plan.cpu == "atomic"
        else PrivateL1SharedL2CacheHierarchy("32KiB", "32KiB", "1MiB"),
    )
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
