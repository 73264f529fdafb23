"""What a drive is asked to do: synthetic jobs and recorded traces."""

from .._released import former_member
from .jobs.fio import read_fio
from .jobs.job import Job
from .lengths import request_length
from .parts import Workload
from .player import play
from .traces.trace import Trace

__all__ = ["Job", "Trace", "Workload", "play", "read_fio", "request_length"]


def __getattr__(name: str) -> object:
    return former_member(__name__, name)
