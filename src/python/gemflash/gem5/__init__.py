"""Flash drives for gem5 scripts. Runs inside gem5, on the standard library."""

try:
    from m5.objects import (
        FlashChannel,
        FlashController,
        FlashDie,
        FlashDram,
        FlashJob,
        FlashTester,
        NvmeSsd,
    )
except ImportError:
    raise ImportError(
        "gemflash.gem5 works only in a gem5 that has gemflash's SimObjects; "
        "run the script with: gemflash gem5 SCRIPT"
    ) from None

from .board import attach_nvme, plug_in
from .drive import make_drive, result_of
from .tester import bench_of, make_tester

__all__ = [
    "FlashChannel",
    "FlashController",
    "FlashDie",
    "FlashDram",
    "FlashJob",
    "FlashTester",
    "NvmeSsd",
    "attach_nvme",
    "bench_of",
    "make_drive",
    "make_tester",
    "plug_in",
    "result_of",
]
