"""Runs a program for a benchmark, and says what it cost."""

import ctypes
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from typing import NamedTuple

from gemflash.support.native import core


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    """User and system time together."""
    peak_mib: float
    user_seconds: float


def require_tuned_build() -> None:
    """Exits if the model is not tuned, or warns if GEMFLASH_TUNE is 0."""
    # SConstruct adds this symbol to a build that it has tuned.
    if hasattr(ctypes.CDLL(core.__file__), "gemflashTuned"):
        return
    if os.environ.get("GEMFLASH_TUNE") != "0":
        sys.exit(
            f"{core.__file__} is not the tuned build; with GCC 10 or later, "
            "run: GEMFLASH_TUNE=1 util/gemflash drives. To measure it as it "
            "is, set GEMFLASH_TUNE=0."
        )
    print("These figures are those of a build that is not tuned.\n")


def measure(
    command: list[str], environment: Mapping[str, str] | None = None
) -> tuple[Usage, str]:
    """Also returns its standard output. Exits if the program fails."""
    began = time.monotonic()
    with (
        # Its warnings would land in the benchmark's table.
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
            text=True,
        ) as process,
    ):
        assert process.stdout
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            said = output[-500:] + errors.read()
            sys.exit(f"this failed: {shlex.join(command)}\n{said}")
    wall = time.monotonic() - began
    cpu = used.ru_utime + used.ru_stime
    return Usage(wall, cpu, used.ru_maxrss / 1024, used.ru_utime), output
