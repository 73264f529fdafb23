"""What `gemflash se` and its script inside gem5 tell each other."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class SePlan:
    # The program's file, and its arguments from the zeroth.
    program: str
    arguments: list[str]
    environment: list[str]
    mount: str
    cpu: str
    cores: int
    # In bytes.
    memory: int
    settings: dict[str, str]
    file_settings: dict[str, str]
    # What make_drive takes as `start`.
    start: dict[str, Any]
    # An absolute path, or empty.
    request_log: str = ""
    # Where the program's output and errors go.
    outputs: tuple[str, str] = ("cout", "cerr")
    isa: str = "x86"
    # Where the libraries of a program of another ISA are, or empty.
    sysroot: str = ""
    # What gem5/recording.py takes, if a timeline is wanted.
    timeline: dict[str, Any] = field(default_factory=dict)
