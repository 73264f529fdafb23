"""The script that `gemflash linux` gives gem5. Its argument is a Plan."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import m5

from ..launch.plan import BOOTED, CONSOLE, ENDING, PROGRESS, Plan
from .board import attach_resolved
from .machine import make_board

MILLISECOND = 10**9
SHORTEST_SLICE = MILLISECOND // 50
# gem5 stops as panic() is entered, before Linux has said why.
PANIC_GRACE_MS = 20


def _let_panic_print(console: Path) -> None:
    for _ in range(PANIC_GRACE_MS):
        m5.simulate(MILLISECOND)
        if b"end Kernel panic" in console.read_bytes():
            return


class _Heartbeat:
    """Tells the launcher of the drive's progress, and stops if it is gone."""

    def __init__(self, controller: Any, file: Path) -> None:
        self._controller, self._file = controller, file
        self._launcher = os.getppid()
        self._due = 0.0
        self._completed = 0
        file.write_text("0\n")

    def beat(self) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 1
        if os.getppid() != self._launcher:
            sys.exit("gemflash has gone")
        completed = dict(self._controller.readings())["host.completed"]
        if completed != self._completed:
            self._completed = completed
            self._file.write_text(f"{completed:.0f}\n")


def _run(board: Any, controller: Any, folder: Path) -> dict[str, Any]:
    heartbeat = _Heartbeat(controller, folder / PROGRESS)
    booted, ticks = False, SHORTEST_SLICE
    while True:
        began = time.process_time()
        event = m5.simulate(ticks)
        # An idle guest passes a millisecond at once; a busy O3 takes minutes.
        quick = time.process_time() - began < 0.01
        ticks = min(2 * ticks, MILLISECOND) if quick else SHORTEST_SLICE
        cause = event.getCause()
        heartbeat.beat()
        if cause == "switchcpu" and not booted:
            booted = True
            cores = board.get_processor().get_cores()
            count = sum(core.get_simobject().totalInsts() for core in cores)
            board.get_processor().switch_to_processor("cores")
            m5.stats.reset()
            (folder / BOOTED).write_text(f"{count} instructions\n")
        elif cause.startswith(("m5_fail", "m5_exit")):
            if not booted:
                return {"failure": "the guest gave up before the command"}
            controller.finish()
            readings = dict(controller.readings())
            return {"status": event.getCode() % 256, "readings": readings}
        elif cause.startswith("Kernel panic"):
            _let_panic_print(folder / CONSOLE)
            return {"failure": "the guest's kernel panicked"}
        elif cause.startswith("Kernel oops"):
            return {"failure": "the guest's kernel had an oops"}
        elif cause == "checkpoint":
            return {"failure": "a flash drive cannot be saved in a checkpoint"}
        elif cause == "user interrupt received":
            return {"failure": "gem5 was interrupted"}


def main() -> None:
    plan = Plan(**json.loads(Path(sys.argv[1]).read_text()))
    folder = Path(m5.options.outdir)
    board = make_board(plan)
    nvme = attach_resolved(board, plan.settings, **plan.start)
    nvme.request_log = plan.request_log
    board._pre_instantiate()
    m5.instantiate()
    board._post_instantiate()
    (folder / ENDING).write_text(
        json.dumps(_run(board, nvme.controller, folder))
    )


if __name__ == "__m5_main__":
    main()
