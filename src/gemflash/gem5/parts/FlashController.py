import sys
from pathlib import Path

from m5.objects.FlashPart import (
    CHANNEL,
    DRIVE,
    FlashPart,
    FlashTimeline,
    offering_port,
    setting_params,
    using_ports,
)
from m5.params import Param
from m5.util.pybind import PyBindMethod

__all__ = ["FlashController"]

# By a controller's path, its victim policy if that is in Python.
VICTIM_POLICIES = {}


def _checkpoint_to_restore():
    """gem5 tells its objects only after init(), when ageing would be over."""
    frame = sys._getframe()
    # v25.1 has the first, within the second.
    callers = ("_create_cpp_objects", "instantiate")
    while frame and frame.f_code.co_name not in callers:
        frame = frame.f_back
    return frame and frame.f_locals.get("ckpt_dir")


class FlashController(FlashPart):
    type = "FlashController"
    cxx_header = "gemflash/gem5/parts/controller.hh"
    cxx_class = "gem5::FlashController"
    cxx_exports = [  # noqa: RUF012
        PyBindMethod(name)
        for name in (
            *("readings", "finish", "expectRestore"),
            *("openWindow", "closeWindow"),
        )
    ]

    host_port = offering_port(
        DRIVE, "To an NvmeSsd's or a FlashJob's drive_port"
    )
    channel_ports = using_ports(CHANNEL, "To the channels, in order")

    timeline = Param.FlashTimeline(FlashTimeline(), "The model's event queue")
    seed = Param.UInt64(1, "Seeds every random stream of the drive")
    precondition = Param.String(
        "fill", "The start: empty, fill, steady or, for a FlashJob, workload"
    )
    verify = Param.Bool(False, "Check that each read gets the last write")
    image = Param.String("", "A drive image to start from")
    firmware = Param.String("", "An ELF file of real firmware to run")
    profile = Param.Bool(False, "Give the cost of each of its functions")
    gdb = Param.Int(-1, "The loopback port on which it waits for gdb, or -1")
    firmware_output = Param.String("", "Where it prints; else to stderr")
    window_cycles = Param.String("", "For a timeline, a file for bus cycles")

    vars().update(
        setting_params(
            *("controller/settings.def", "ftl/settings.def"),
            *("firmware/settings.def", "drive/settings.def"),
            "cache/settings.def",
        )
    )

    def createCCObject(self):
        FlashPart.createCCObject(self)
        VICTIM_POLICIES[self.path()] = getattr(self, "_victim_policy", None)
        folder = _checkpoint_to_restore()
        file = Path(folder or "", f"{self.path()}.drive")
        if folder and file.exists():
            self.expectRestore(str(file))
