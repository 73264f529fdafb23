"""The script that `gemflash linux` gives gem5. Its argument is a Plan."""

import atexit
import importlib
import json
import os
import runpy
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import m5
from m5 import objects

from ..launch import plan as files
from ..launch.plan import Plan
from ..support.errors import InputError
from .front import joined, take_settings
from .memory import memories_of, place_memory
from .nvme import attach_resolved
from .platforms.slots import drives_of
from .recording import end_recording, record, start_recording
from .release import stops_at_panics

MILLISECOND = 10**9
SHORTEST_SLICE = MILLISECOND // 50
# gem5 stops as panic() is entered, before Linux has said why.
PANIC_GRACE_MS = 20


def _shows_panic(folder: Path) -> bool:
    return b"end Kernel panic" in files.console_in(folder).read_bytes()


def _let_panic_print(folder: Path) -> None:
    for _ in range(PANIC_GRACE_MS):
        m5.simulate(MILLISECOND)
        if _shows_panic(folder):
            return


class _Heartbeat:
    """Tells the launcher of the drives' progress, and stops if it is gone."""

    def __init__(self, drives: Sequence[Any], file: Path) -> None:
        self._drives, self._file = drives, file
        self._launcher = os.getppid()
        self._due = 0.0
        self._completed = 0
        file.write_text("0\n")

    def beat(self) -> bool:
        """Acts once a second, and says whether it did."""
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + 1
        if os.getppid() != self._launcher:
            sys.exit("gemflash has gone")
        completed = sum(
            dict(drive.controller.readings())["host.completed"]
            for drive in self._drives
        )
        if completed != self._completed:
            self._completed = completed
            self._file.write_text(f"{completed:.0f}\n")
        return True


class _GuestError(Exception):
    """Ends the run with no results."""


def _fronts(board: Any) -> list[Any]:
    """Whatever has a drive behind it."""
    memories = [
        m for m in memories_of(board) if isinstance(m, objects.FlashMemory)
    ]
    return [*memories, *drives_of(board)]


def _exits(board: Any, folder: Path) -> Iterator[tuple[str, int]]:
    """Simulates, and gives the cause and code of each of gem5's exits."""
    heartbeat = _Heartbeat(_fronts(board), folder / files.PROGRESS)
    watches_console = not stops_at_panics(board.workload)
    ticks = SHORTEST_SLICE
    while True:
        began = time.process_time()
        event = m5.simulate(ticks)
        # The heartbeat runs between slices of simulated time. An idle guest
        # gets through a millisecond at once, but a busy O3 CPU takes minutes,
        # so a slice grows only while it is quick.
        quick = time.process_time() - began < 0.01
        ticks = min(2 * ticks, MILLISECOND) if quick else SHORTEST_SLICE
        cause = event.getCause()
        due = heartbeat.beat()
        if cause.startswith("Kernel panic"):
            _let_panic_print(folder)
            raise _GuestError("the guest's kernel panicked")
        if watches_console and due and _shows_panic(folder):
            raise _GuestError("the guest's kernel panicked")
        if cause.startswith("Kernel oops"):
            raise _GuestError("the guest's kernel had an oops")
        if cause == "user interrupt received":
            raise _GuestError("gem5 was interrupted")
        yield cause.partition(" ")[0], event.getCode()


def _start_up(
    exits: Iterator[tuple[str, int]], until: str, board: Any, file: Path
) -> None:
    """Simulates to the exit `until`, and notes the instructions in `file`."""
    for cause, _ in exits:
        if cause == until:
            break
        if cause in ("m5_fail", "m5_exit"):
            raise _GuestError("the guest gave up before the command")
    cores = board.get_processor().get_cores()
    count = sum(core.get_simobject().totalInsts() for core in cores)
    file.write_text(f"{count} instructions\n")


def _save(plan: Plan, folder: Path) -> None:
    if not plan.save:
        raise _GuestError(
            "the guest asked for a checkpoint; give it a place with "
            "--checkpoint FOLDER"
        )
    manifest = Path(plan.save, files.MANIFEST)
    manifest.unlink(missing_ok=True)
    m5.checkpoint(plan.save)
    for name in (files.GUEST_OUT, files.GUEST_ERR):
        (folder / name).touch()
        shutil.copy(folder / name, plan.save)
    # The manifest is written last, so it marks a checkpoint as complete.
    manifest.write_text(json.dumps(plan.manifest))


def _run(board: Any, plan: Plan, folder: Path) -> dict[str, Any]:
    exits = _exits(board, folder)
    if not plan.restore:
        _start_up(exits, "checkpoint", board, Path(plan.save, files.BOOTED))
        m5.checkpoint(plan.save)
        return {}
    if not plan.in_command:
        _start_up(exits, "switchcpu", board, folder / files.BOOTED)
        board.get_processor().switch_to_processor("cores")
        m5.stats.reset()
    front = board.flash_memory0 if plan.dax else board.nvme0
    start_recording(front.controller, plan.timeline)
    cause, code = next(exits)
    while cause not in ("m5_fail", "m5_exit"):
        if cause == "checkpoint":
            _save(plan, folder)
        cause, code = next(exits)
    for drive in _fronts(board):
        drive.controller.finish()
    end_recording(front.controller, plan.timeline)
    readings = dict(front.controller.readings())
    if plan.dax:
        readings.update((f"memory.{name}", n) for name, n in front.readings())
    if plan.linger and cause == "m5_fail":
        # The guest goes on to sync and send files. That is not the command's
        # work, so the statistics are dumped here and not at exit.
        m5.stats.dump()
        atexit.unregister(m5.stats.dump)
        while next(exits)[0] != "m5_exit":
            pass
    return {"status": code % 256, "readings": readings}


def _configure(board: Any, script: str) -> None:
    configure = runpy.run_path(script).get("configure")
    if not callable(configure):
        raise InputError(f"--script: define configure(board) in {script}")
    configure(board)


def _add_drive(board: Any, plan: Plan) -> None:
    if plan.dax:
        front = objects.FlashMemory(range=objects.AddrRange(plan.dax))
        take_settings(front, plan.memory_settings)
        place_memory(board, joined(front, plan.settings, plan.start))
    else:
        front = attach_resolved(board, plan.settings, **plan.start)
        front.request_log = plan.request_log
    record(front.controller, plan.timeline)


def make_board(plan: Plan) -> Any:
    machine = f"{__package__}.platforms.{plan.isa}.machine"
    return importlib.import_module(machine).make_board(plan)


def main() -> None:
    plan = Plan(**json.loads(Path(sys.argv[1]).read_text()))
    folder = Path(m5.options.outdir)
    board = make_board(plan)
    if plan.restore:
        _add_drive(board, plan)
    elif plan.dax:
        # Plain memory holds the place, so that the boot suits any drive.
        stand_in = objects.SimpleMemory(range=objects.AddrRange(plan.dax))
        place_memory(board, stand_in)
    if plan.script:
        _configure(board, plan.script)
    board._pre_instantiate()
    m5.instantiate(plan.restore or None)
    board._post_instantiate()
    try:
        ending = _run(board, plan, folder)
    except _GuestError as error:
        ending = {"failure": str(error)}
    (folder / files.ENDING).write_text(json.dumps(ending))


if __name__ == "__m5_main__":
    main()
