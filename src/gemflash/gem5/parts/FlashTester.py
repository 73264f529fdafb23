from m5.objects.FlashPart import CHANNEL, FlashTimeline, using_port
from m5.params import Param
from m5.SimObject import SimObject
from m5.util.pybind import PyBindMethod

__all__ = ["FlashTester"]


class FlashTester(SimObject):
    type = "FlashTester"
    cxx_header = "gemflash/gem5/parts/tester.hh"
    cxx_class = "gem5::FlashTester"
    cxx_exports = [  # noqa: RUF012
        PyBindMethod(name)
        for name in "post release idle collect geometry readings".split()  # noqa: SIM905
    ]

    channel_port = using_port(CHANNEL, "To a FlashChannel's controller_port")

    timeline = Param.FlashTimeline(FlashTimeline(), "The model's event queue")
    seed = Param.UInt64(1, "Places bad blocks and media failures")
    keep_data = Param.Bool(True, "Keep the pages' bytes, not only the timing")
    bus_trace = Param.String("", "A CSV file, in the output folder")
