"""Follows a running gem5: passes the guest's output on, and spots a hang."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from ..support.steps import progress_bar
from .plan import (
    BOOTED,
    CONSOLES,
    FIRMWARE_OUT,
    GUEST_ERR,
    GUEST_FILES,
    GUEST_OUT,
    PROGRESS,
)

POLL_SECONDS = 0.2


class _Tail:
    """Passes on whatever has been added to a file, as `tail -f` does."""

    def __init__(self, file: Path, into: BinaryIO) -> None:
        self._file, self._into = file, into
        self._offset = 0
        self.mid_line = False

    def pass_on(self, before: Callable[[], None] = lambda: None) -> None:
        """`before` is called first, if there is anything to pass on."""
        if self._file.exists():
            with self._file.open("rb") as file:
                file.seek(self._offset)
                data = file.read()
            if data:
                before()
                self._offset += len(data)
                self.mid_line = not data.endswith(b"\n")
                self._into.write(data)
                self._into.flush()

    def end_line(self) -> None:
        if self.mid_line:
            self._into.write(b"\n")
            self._into.flush()


def _signs_of_life(folder: Path) -> list[tuple[int, int]]:
    names = (*CONSOLES, GUEST_OUT, GUEST_ERR, GUEST_FILES, PROGRESS, BOOTED)
    found = [(folder / n).stat() for n in names if (folder / n).exists()]
    return [(each.st_size, each.st_mtime_ns) for each in found]


def _cpu_seconds(pid: int) -> float:
    """A process's CPU time. By the wall clock, a busy host looks hung."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, fields[11:13])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def watch(
    gem5: subprocess.Popen[bytes],
    folder: Path,
    output: BinaryIO,
    stall_limit: float,
    title: str = "Booting Linux",
) -> bool:
    """True when gem5 has ended; false if the guest has hung."""
    tails = [
        _Tail(folder / GUEST_OUT, output),
        _Tail(folder / GUEST_ERR, sys.stderr.buffer),
        _Tail(folder / FIRMWARE_OUT, sys.stderr.buffer),
    ]
    signs, since = _signs_of_life(folder), 0.0
    now = since
    ended = hung = False
    with progress_bar(title, None) as booting:
        while not ended and not hung:
            try:
                gem5.wait(POLL_SECONDS)
                ended = True
            except subprocess.TimeoutExpired:
                now = _cpu_seconds(gem5.pid)
                booting.update()
            if (folder / BOOTED).exists():
                booting.close()
            for tail in tails:
                tail.pass_on(booting.close)
            # Preconditioning the drive can be long and silent, so the limit
            # applies only once gem5 has written its progress file.
            ageing = not (folder / PROGRESS).exists()
            if (latest := _signs_of_life(folder)) != signs or ageing:
                signs, since = latest, now
            hung = 0 < stall_limit < now - since
    for tail in tails:
        tail.end_line()
    return ended
