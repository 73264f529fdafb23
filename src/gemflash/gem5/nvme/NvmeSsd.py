from m5.objects.FlashPart import DRIVE, setting_params, using_port
from m5.objects.PciDevice import PciEndpoint, PciMemBar
from m5.params import Param, RequestPort

__all__ = ["NvmeSsd"]


class NvmeSsd(PciEndpoint):
    type = "NvmeSsd"
    cxx_header = "gemflash/gem5/nvme/nvme_ssd.hh"
    cxx_class = "gem5::NvmeSsd"

    drive_port = using_port(DRIVE, "To a FlashController's host_port")
    msi_port = RequestPort(
        "Carries MSI-X to the local APICs, over the I/O bus"
    )

    request_log = Param.String("", "A CSV file, in the output folder")
    contents = Param.String("", "A raw disk image that the drive holds")
    write_through = Param.Bool(False, "Let the host's writes change that file")
    whole_lines = Param.Bool(
        False, "Send no write of part of a cache line, which Ruby may not take"
    )

    # As NvmeController has them.
    VendorID = SubsystemVendorID = 0x1234
    DeviceID = SubsystemID = 0xF1A5
    ClassCode, SubClassCode, ProgIF = 0x01, 0x08, 0x02
    InterruptPin = 1
    BAR0 = PciMemBar(size="16KiB")

    vars().update(setting_params("front/nvme/settings.def"))
