from m5.params import Param, RequestPort
from m5.proxy import Parent
from m5.SimObject import SimObject

__all__ = ["FlashDram"]


class FlashDram(SimObject):
    type = "FlashDram"
    cxx_header = "gemflash/gem5/parts/dram.hh"
    cxx_class = "gem5::FlashDram"

    port = RequestPort("To a MemCtrl, or a crossbar with several")

    controller = Param.FlashController("Whose DRAM the memory replaces")
    system = Param.System(Parent.any, "The system that the memory is in")
    range = Param.AddrRange("The addresses to use; later ones wrap round")
    max_outstanding = Param.UInt32(64, "Packets that may await a response")
