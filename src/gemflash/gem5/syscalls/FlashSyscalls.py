from m5.objects.FlashDeclared import EMULATED_CALLS
from m5.objects.Workload import SEWorkload
from m5.params import Param, VectorParam
from m5.util.pybind import PyBindMethod

__all__ = ["FlashSyscalls"]


class FlashSyscalls(SEWorkload):
    type = "FlashSyscalls"
    cxx_header = "gemflash/gem5/syscalls/syscalls.hh"
    cxx_class = "gem5::FlashSyscalls"
    cxx_exports = [PyBindMethod("deadlocked")]  # noqa: RUF012

    inner = Param.SEWorkload("gem5's own emulation, for all other calls")
    folders = VectorParam.FlashFolder([], "Where files are on a drive")
    devices = VectorParam.AddrRange([], "Of /dev/dax0.0, /dev/dax1.0 and on")

    vars().update(
        (f"{isa}_calls", VectorParam.UInt64(calls, "Those that gem5 emulates"))
        for isa, calls in EMULATED_CALLS.items()
    )
