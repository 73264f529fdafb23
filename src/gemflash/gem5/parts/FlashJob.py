from m5.objects.FlashPart import DRIVE, setting_params, using_port
from m5.params import Param, VectorParam
from m5.SimObject import SimObject

__all__ = ["FlashJob"]


class FlashJob(SimObject):
    type = "FlashJob"
    cxx_header = "gemflash/gem5/parts/job.hh"
    cxx_class = "gem5::FlashJob"

    drive_port = using_port(DRIVE, "To a FlashController's host_port")

    timed_ticks = VectorParam.Tick(
        [], "When to submit each request; if given, they replace the job"
    )
    timed_ops = VectorParam.String([], "read, write, trim or flush, for each")
    timed_offsets = VectorParam.UInt64([], "Where each starts, in bytes")
    timed_bytes = VectorParam.UInt64([], "How long each is")
    request_log = Param.String("", "A CSV file, in the output folder")
    exit_when_done = Param.Bool(True, "Leave m5.simulate() at the end")

    vars().update(setting_params("workload/job.def"))
