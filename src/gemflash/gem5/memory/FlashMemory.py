from m5.objects.AbstractMemory import AbstractMemory
from m5.objects.FlashPart import DRIVE, setting_params, using_port
from m5.params import ResponsePort, VectorParam
from m5.util.pybind import PyBindMethod

__all__ = ["FlashMemory"]


class FlashMemory(AbstractMemory):
    type = "FlashMemory"
    cxx_header = "gemflash/gem5/memory/memory.hh"
    cxx_class = "gem5::FlashMemory"
    cxx_exports = list(map(PyBindMethod, ["readings", "persist"]))  # noqa: RUF012

    port = ResponsePort("To a memory bus")
    drive_port = using_port(DRIVE, "To a FlashController's host_port")

    policy_options = VectorParam.String(
        [], "The eviction policy's options and extensions, as KEY=VALUE"
    )

    # KVM would reach the bytes without the drive.
    kvm_map = False

    vars().update(setting_params("front/memory/settings.def"))
