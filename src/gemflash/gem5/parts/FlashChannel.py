from m5.objects.FlashPart import (
    CHANNEL,
    DIE,
    FlashPart,
    offering_port,
    setting_params,
    using_ports,
)

__all__ = ["FlashChannel"]


class FlashChannel(FlashPart):
    type = "FlashChannel"
    cxx_header = "gemflash/gem5/parts/channel.hh"
    cxx_class = "gem5::FlashChannel"

    controller_port = offering_port(
        CHANNEL, "To one of a FlashController's channel_ports"
    )
    die_ports = using_ports(DIE, "To the dies, in the order way * dies + die")

    vars().update(setting_params("channel/settings.def"))
