"""Plays one point of a sweep through a FlashJob: gem5 -m ... PLAN RESULT."""

import json
import sys
from pathlib import Path

import m5
from m5.objects import FlashJob, Root

from .drive import result_of, wire


def main(plan_file: str, result_file: str) -> None:
    plan = json.loads(Path(plan_file).read_text())
    start = {
        k: value for k, value in plan["start"].items() if value is not None
    }
    root = Root(full_system=False)
    root.ssd = wire(plan["settings"], **start)
    root.job = FlashJob().configure(plan["job"])
    root.job.drive_port = root.ssd.host_port
    m5.instantiate()
    m5.simulate()
    root.ssd.finish()
    Path(result_file).write_text(result_of(root.ssd).to_json())


if __name__ == "__m5_main__":
    main(*sys.argv[1:])
