"""The computer that `gemflash linux` boots."""

import struct
from pathlib import Path
from typing import Any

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
from m5 import objects

from ..launch.plan import Plan

CLOCK_KHZ = 3_000_000
CPUS = {
    "atomic": "X86NonCachingSimpleCPU",
    "timing": "X86TimingSimpleCPU",
    "o3": "X86O3CPU",
}
KERNEL_ARGUMENTS = [
    "console=ttyS0",
    # Warnings and worse: the serial port is slow.
    "loglevel=5",
    # The board gives no ACPI routing for PCI interrupts.
    "acpi=off",
    # Linux doubts a bus with no host bridge and no Intel device on it.
    "pci=conf1",
    # Each of these skips a busy wait.
    f"tsc_early_khz={CLOCK_KHZ}",
    "tsc=reliable",
    f"lpj={CLOCK_KHZ * 10}",
    "no_timer_check",
    "idle=halt",
    # And each of these skips work that only a real computer needs.
    "mitigations=off",
    "rodata=off",
    "rootfstype=ramfs",
    "retain_initrd",
]
# Where gem5 puts boot_params, plus the offset of type_of_loader.
LOADER_FIELDS = 0x90200 + 0x210
UNKNOWN_LOADER = 0xFF


def _processor(plan: Plan) -> Any:
    def cores(kind: str, **params: Any) -> list[Any]:
        return [
            BaseCPUCore(getattr(objects, kind)(cpu_id=i, **params), ISA.X86)
            for i in range(plan.cores)
        ]

    # Stalls make the boot's busy waits pass in few instructions. A slower
    # clock would too, but it would also slow the guest's TSC.
    boot = cores(
        "X86AtomicSimpleCPU",
        simulate_data_stalls=True,
        simulate_inst_stalls=True,
    )
    return SwitchableProcessor(
        {"boot": boot, "cores": cores(CPUS[plan.cpu])}, "boot"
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
        cache_hierarchy=NoCache()
        if plan.cpu == "atomic"
        else PrivateL1SharedL2CacheHierarchy("32KiB", "32KiB", "1MiB"),
    )
    board.set_mem_mode(MemMode.ATOMIC_NONCACHING)
    # set_kernel_disk_workload insists on a disk.
    board.set_is_workload_set(True)
    board._set_fullsystem(True)
    board.workload.object_file = plan.kernel
    board.workload.command_line = " ".join(
        [*KERNEL_ARGUMENTS, *plan.kernel_arguments]
    )
    board.workload.exit_on_kernel_oops = True
    _add_initrd(board, plan)
    if plan.disk:
        board._add_disk_to_board(DiskImageResource(plan.disk))
    else:
        # As an empty slot reads, so Linux spends no time probing it.
        ide = board.pc.south_bridge.ide
        ide.VendorID = ide.DeviceID = 0xFFFF
    return board
