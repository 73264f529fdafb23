"""The script that `gemflash se` gives gem5. Its argument is an SePlan."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import m5
from m5 import objects

from ..launch.plan import ENDING
from ..launch.se_plan import SePlan
from .front import joined, take_settings
from .platforms.emulation import make_board
from .recording import end_recording, record, start_recording
from .syscalls import mount

SLICE_TICKS = 10**8


def _run(board: Any, files: Any) -> dict[str, Any]:
    launcher = os.getppid()
    while True:
        event = m5.simulate(SLICE_TICKS)
        cause = event.getCause()
        if cause == "exiting with last active thread context":
            break
        if cause != "simulate() limit reached":
            return {"problem": f"gem5 stopped: {cause}"}
        if board.workload.deadlocked():
            return {
                "problem": "the program has hung: every thread waits on a "
                "futex, and gem5 gives those no timeout"
            }
        if os.getppid() != launcher:
            sys.exit("gemflash has gone")
    ticks = m5.curTick()
    files.controller.finish()
    readings = dict(files.controller.readings())
    readings.update((f"files.{name}", n) for name, n in files.readings())
    return {
        "status": event.getCode(),
        "ticks": ticks,
        "readings": readings,
        "file_settings": files.setting_texts(),
    }


def main() -> None:
    plan = SePlan(**json.loads(Path(sys.argv[1]).read_text()))
    board = make_board(plan)
    files = objects.FlashFolder(
        folder=plan.mount, request_log=plan.request_log
    )
    take_settings(files, plan.file_settings)
    mount(board, joined(files, plan.settings, plan.start))
    record(files.controller, plan.timeline)
    board._pre_instantiate()
    m5.instantiate()
    board._post_instantiate()
    start_recording(files.controller, plan.timeline)
    ending = json.dumps(_run(board, files))
    end_recording(files.controller, plan.timeline)
    Path(m5.options.outdir, ENDING).write_text(ending)


if __name__ == "__m5_main__":
    main()
