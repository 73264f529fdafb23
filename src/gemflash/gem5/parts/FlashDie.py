from m5.objects.FlashPart import DIE, FlashPart, offering_port, setting_params

__all__ = ["FlashDie"]


class FlashDie(FlashPart):
    type = "FlashDie"
    cxx_header = "gemflash/gem5/parts/die.hh"
    cxx_class = "gem5::FlashDie"

    channel_port = offering_port(DIE, "To one of a FlashChannel's die_ports")

    vars().update(setting_params("nand/settings.def"))
