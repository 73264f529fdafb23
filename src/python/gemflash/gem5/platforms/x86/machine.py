"""The computer that `gemflash linux` boots."""

import struct
from pathlib import Path
from typing import Any

from gem5.coherence_protocol import CoherenceProtocol
from gem5.components.boards.mem_mode import MemMode
from gem5.components.boards.x86_board import X86Board
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.cachehierarchies.classic.private_l1_shared_l2_cache_hierarchy import (  # noqa: E501
    PrivateL1SharedL2CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.base_cpu_core import BaseCPUCore
from gem5.components.processors.switchable_processor import SwitchableProcessor
from gem5.isas import ISA
from gem5.resources.resource import DiskImageResource
from gem5.runtime import get_supported_protocols
from m5 import objects

from ....launch.plan import CLOCK_KHZ, KERNEL_ARGUMENTS, Plan
from ....support.errors import InputError
from .board import reserve_slots, set_kernel_workload

CPUS = {
    "atomic": "X86NonCachingSimpleCPU",
    "timing": "X86TimingSimpleCPU",
    "o3": "X86O3CPU",
}
# Where gem5 puts boot_params, plus the offset of type_of_loader.
LOADER_FIELDS = 0x90200 + 0x210
UNKNOWN_LOADER = 0xFF


def _processor(plan: Plan) -> Any:
    def cores(kind: str, **params: Any) -> list[Any]:
        return [
            BaseCPUCore(getattr(objects, kind)(cpu_id=i, **params), ISA.X86)
            for i in range(plan.cores)
        ]

    if not plan.restore:
        # Stalls make the boot's busy waits pass in few instructions. A slower
        # clock would too, but it would also slow the guest's TSC.
        stalls = {"simulate_data_stalls": True, "simulate_inst_stalls": True}
        sets = {"boot": cores("X86AtomicSimpleCPU", **stalls)}
    else:
        sets = {} if plan.in_command else {"boot": cores(CPUS["atomic"])}
        sets["cores"] = cores(CPUS[plan.cpu])
    return SwitchableProcessor(sets, next(iter(sets)))


def _caches(plan: Plan) -> Any:
    if plan.cpu == "atomic":
        return NoCache()
    if not plan.ruby:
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
    board = X86Board(
        clk_freq=f"{CLOCK_KHZ}kHz",
        processor=_processor(plan),
        memory=SingleChannelDDR4_2400(f"{plan.memory}B"),
        cache_hierarchy=_caches(plan),
    )
    timed = plan.in_command and plan.cpu != "atomic"
    board.set_mem_mode(MemMode.TIMING if timed else MemMode.ATOMIC_NONCACHING)
    set_kernel_workload(
        board, plan.kernel, [*KERNEL_ARGUMENTS, *plan.kernel_arguments]
    )
    board.workload.exit_on_kernel_oops = True
    board.readfile = plan.parcel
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
