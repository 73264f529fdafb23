"""Runs one program under gem5's syscall emulation, with files on a drive."""

import os
import re
import selectors
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from ..guest.isa import ISAS
from ..support.errors import RunError
from .binary import Gem5
from .plan import GEM5_LOG
from .plugin import environment
from .se_plan import SePlan
from .session import clear, doubts, outcome_of, started

# How gem5 ends when the program does what Linux would kill it for.
CRASHES = {
    r"panic: .*(Tried to \w+ unmapped address \w+)": "the program crashed: {}",
    r"panic: .*(Unrecognized/invalid instruction|fault \(.*\) detected)": (
        "the program crashed: {}"
    ),
    r"fatal: (Out of memory)": "{}; raise --memory",
}


def _pass_on(pipes: Mapping[int, BinaryIO]) -> None:
    """Copies each pipe to its stream until gem5 closes them all.

    A stream that stops in mid-line gets a newline, so that the results start
    on a line of their own.
    """
    last = dict.fromkeys(pipes.values(), b"\n")
    with selectors.DefaultSelector() as selector:
        for pipe, into in pipes.items():
            selector.register(pipe, selectors.EVENT_READ, into)
        while selector.get_map():
            for key, _ in selector.select():
                if data := os.read(key.fd, 1 << 16):
                    key.data.write(data)
                    key.data.flush()
                    last[key.data] = data
                else:
                    selector.unregister(key.fd)
    for into, data in last.items():
        if not data.endswith(b"\n"):
            into.write(b"\n")
            into.flush()


def _simulate(
    gem5: Gem5,
    plan: SePlan,
    options: Sequence[str],
    folder: Path,
    output: BinaryIO,
) -> int:
    """Runs gem5, passes the program's output on, and returns gem5's status.

    The program writes to pipes, since gem5's own output goes to its log.
    """
    env = environment(gem5)
    with ExitStack() as stack:
        (out, to_out), (err, to_err) = os.pipe(), os.pipe()
        # A pipe ends only once our own copy of gem5's end is closed too.
        with ExitStack() as gem5s_ends:
            for ours, theirs in (out, to_out), (err, to_err):
                stack.callback(os.close, ours)
                gem5s_ends.callback(os.close, theirs)
            outputs = (f"/dev/fd/{to_out}", f"/dev/fd/{to_err}")
            if "firmware" in plan.start:
                start = plan.start | {"firmware_output": outputs[1]}
                plan = replace(plan, start=start)
            process = stack.enter_context(
                started(
                    gem5,
                    "gemflash.gem5.se",
                    replace(plan, outputs=outputs),
                    folder,
                    options,
                    env=env,
                    pass_fds=(to_out, to_err),
                )
            )
        _pass_on({out: output, err: sys.stderr.buffer})
        return process.wait()


def run_program(
    gem5: Gem5,
    plan: SePlan,
    gem5_options: Sequence[str],
    outdir: Path | None,
    output: BinaryIO,
) -> dict[str, Any]:
    """What gem5/se.py wrote as its ending, and `warnings`."""
    gem5.require(ISAS[plan.isa])
    with tempfile.TemporaryDirectory(prefix="gemflash-") as scratch:
        # The program's chdir moves gem5 too.
        folder = Path(outdir or scratch).absolute()
        clear(folder)
        status = _simulate(gem5, plan, gem5_options, folder, output)
        log = (folder / GEM5_LOG).read_text(errors="replace")
        for pattern, message in CRASHES.items():
            if crash := re.search(pattern, log):
                raise RunError(message.format(crash[1]))
        with gem5.naming_what_it_lacks():
            ending = outcome_of(folder, status)
        if "problem" in ending:
            raise RunError(ending["problem"])
        warnings = [each.split("guest error: ")[-1] for each in doubts(folder)]
        return {**ending, "warnings": warnings}
