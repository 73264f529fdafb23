"""Flash drives for gem5 scripts. Runs inside gem5, on the standard library."""

try:
    from m5.objects import (
        FlashChannel,
        FlashController,
        FlashDie,
        FlashDram,
        FlashFolder,
        FlashJob,
        FlashMemory,
        FlashSyscalls,
        FlashTester,
        NvmeSsd,
    )
except ImportError:
    raise ImportError(
        "gemflash.gem5 works only in a gem5 that has gemflash's SimObjects; "
        "run the script with: gemflash gem5 SCRIPT"
    ) from None

from .._released import former_member
from .drive import make_drive, result_of
from .memory import FlashMemorySystem, attach_memory, make_memory
from .nvme import attach_nvme
from .platforms import plug_in, reserve_slots, set_kernel_workload
from .release import clocked
from .syscalls import mount_drive
from .tester import bench_of, make_tester

__all__ = [
    "FlashChannel",
    "FlashController",
    "FlashDie",
    "FlashDram",
    "FlashFolder",
    "FlashJob",
    "FlashMemory",
    "FlashMemorySystem",
    "FlashSyscalls",
    "FlashTester",
    "NvmeSsd",
    "attach_memory",
    "attach_nvme",
    "bench_of",
    "clocked",
    "make_drive",
    "make_memory",
    "make_tester",
    "mount_drive",
    "plug_in",
    "reserve_slots",
    "result_of",
    "set_kernel_workload",
]


def __getattr__(name: str) -> object:
    return former_member(__name__, name)
