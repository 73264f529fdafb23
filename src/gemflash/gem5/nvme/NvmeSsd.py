import importlib

from m5.objects.FlashPart import DRIVE, setting_params, using_port
from m5.objects.PciDevice import PciDevice, PciMemBar
from m5.params import Param, RequestPort

__all__ = ["NvmeSsd"]

# As in release.hh: v24.1 has no PciEndpoint.
_PCI = importlib.import_module("m5.objects.PciDevice")


class NvmeSsd(getattr(_PCI, "PciEndpoint", PciDevice)):
    type = "NvmeSsd"
    cxx_header = "gemflash/gem5/nvme/nvme_ssd.hh"
    cxx_class = "gem5::NvmeSsd"

    drive_port = using_port(DRIVE, "To a FlashController's host_port")
    msi_port = RequestPort("Carries MSI-X to the interrupt controllers")
    msi_doorbell = Param.Addr(
        0, "The register that takes MSI-X, or 0 for x86's local APICs"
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
