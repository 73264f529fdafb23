from m5.objects.FlashPart import DRIVE, FlashPart, setting_params, using_port
from m5.params import Param
from m5.util.pybind import PyBindMethod

__all__ = ["FlashFolder"]


class FlashFolder(FlashPart):
    type = "FlashFolder"
    cxx_header = "gemflash/gem5/syscalls/folder.hh"
    cxx_class = "gem5::FlashFolder"
    cxx_exports = [PyBindMethod("readings")]  # noqa: RUF012

    drive_port = using_port(DRIVE, "To a FlashController's host_port")

    folder = Param.String("The host's folder whose files are on the drive")
    request_log = Param.String("", "A CSV file, in the output folder")

    vars().update(setting_params("front/files/settings.def"))
