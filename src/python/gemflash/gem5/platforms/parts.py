"""The CPUs, caches and DRAM of every computer that gemflash builds."""

from typing import Any

from gem5.coherence_protocol import CoherenceProtocol
from gem5.components.boards.mem_mode import MemMode
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.cachehierarchies.classic.private_l1_shared_l2_cache_hierarchy import (  # noqa: E501
    PrivateL1SharedL2CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.base_cpu_core import BaseCPUCore
from gem5.components.processors.switchable_processor import SwitchableProcessor
from gem5.isas import ISA
from gem5.runtime import get_supported_protocols
from m5 import objects

from ...launch.plan import CLOCK_KHZ, Plan
from ...launch.se_plan import SePlan
from ...support.errors import InputError
from ..release import clocked

CLOCK = f"{CLOCK_KHZ}kHz"
# Not tuned. A slower DRAM shortens busy waits, but brings more interrupts.
BOOT_DRAM_LATENCY = "250ns"
# gem5's classes have the ISA before these names.
MODELS = {
    "atomic": "NonCachingSimpleCPU",
    "timing": "TimingSimpleCPU",
    "o3": "O3CPU",
}


def cores(plan: Plan | SePlan, model: str, **params: Any) -> list[Any]:
    kind = getattr(objects, plan.isa.capitalize() + model)
    return [
        BaseCPUCore(kind(cpu_id=i, **params), ISA[plan.isa.upper()])
        for i in range(plan.cores)
    ]


def _caches(cpu: str, ruby: bool) -> Any:
    if cpu == "atomic":
        return NoCache()
    if not ruby:
        return PrivateL1SharedL2CacheHierarchy("32KiB", "32KiB", "1MiB")
    if CoherenceProtocol.MESI_TWO_LEVEL not in get_supported_protocols():
        raise InputError(
            "--ruby: this gem5 lacks MESI_Two_Level; build it with that "
            "protocol, or use the classic caches"
        )
    from gem5.components.cachehierarchies.ruby import (
        mesi_two_level_cache_hierarchy as mesi,
    )

    return mesi.MESITwoLevelCacheHierarchy(
        "32KiB", 8, "32KiB", 8, "1MiB", 16, num_l2_banks=1
    )


def make(kind: Any, plan: Plan | SePlan, processor: Any, **more: Any) -> Any:
    """A board of the class `kind`."""
    return clocked(
        kind,
        CLOCK,
        processor=processor,
        memory=SingleChannelDDR4_2400(f"{plan.memory}B"),
        cache_hierarchy=_caches(plan.cpu, getattr(plan, "ruby", False)),
        **more,
    )


def _boots_with_stalls(plan: Plan) -> bool:
    """Waiting for a slow DRAM makes a busy wait pass in few instructions.

    A slower clock would too, but it would also slow the guest's TSC. RISC-V's
    board has an event each 10 ns, so stalls there cost more than they save.
    """
    return not plan.restore and plan.isa != "riscv"


def _processor(plan: Plan) -> Any:
    if not plan.restore:
        stalls = {"simulate_data_stalls": _boots_with_stalls(plan)}
        sets = {"boot": cores(plan, MODELS["atomic"], **stalls)}
    else:
        sets = (
            {} if plan.in_command else {"boot": cores(plan, MODELS["atomic"])}
        )
        # Or an atomic CPU would not wait for memory-side flash.
        waits = plan.dax and plan.cpu == "atomic"
        stalls = {"simulate_data_stalls": True} if waits else {}
        sets["cores"] = cores(plan, MODELS[plan.cpu], **stalls)
    return clocked(SwitchableProcessor, CLOCK, sets, next(iter(sets)))


def make_for_linux(kind: Any, plan: Plan, **more: Any) -> Any:
    """A board whose CPUs suit the step of `gemflash linux` that it is for."""
    board = make(kind, plan, _processor(plan), **more)
    if _boots_with_stalls(plan):
        for controller in board.get_memory().get_memory_controllers():
            controller.dram.tCL = BOOT_DRAM_LATENCY
    timed = plan.in_command and plan.cpu != "atomic"
    board.set_mem_mode(MemMode.TIMING if timed else MemMode.ATOMIC_NONCACHING)
    board.readfile = plan.parcel
    return board
