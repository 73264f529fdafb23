"""What a drive is asked to do: synthetic jobs and recorded traces."""

from .fio import read_fio
from .job import Job
from .lengths import request_length
from .parts import Workload
from .player import play
from .trace import Trace

__all__ = ["Job", "Trace", "Workload", "play", "read_fio", "request_length"]
