"""What a Dask worker does for a point: it starts a process, and waits.

A crash then costs one point and not the worker, and a point can be stopped
midway. This module's code is sent to the workers and imports nothing of
gemflash, so the scheduler needs none, and a worker with the wrong version can
still report that.
"""

import importlib.util
import json
import os
import signal
import site
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

_POLL_SECONDS = 0.2
_ENDING_LINES = 10


def supervise(order: str, workload: bytes) -> dict[str, Any]:
    """Gives "result" or "error", and the worker's address."""
    from distributed import get_worker

    worker = get_worker()
    answer: dict[str, Any] = {"worker": worker.address}
    found = importlib.util.find_spec("gemflash")
    if not (found and found.origin and _has_sweeps(found.origin)):
        return answer | {
            "error": f"{sys.executable} has no gemflash, or too old a one; "
            "install the version that starts the sweep"
        }
    with tempfile.TemporaryDirectory(
        dir=worker.local_directory, ignore_cleanup_errors=True
    ) as name:
        scratch = Path(name)
        (scratch / "order.json").write_text(order)
        (scratch / "workload.pickle").write_bytes(workload)
        status = _run(worker, scratch, Path(found.origin).parents[1])
        if status == 0:
            answer |= json.loads((scratch / "answer.json").read_bytes())
        else:
            answer["error"] = _crash(status, scratch / "log")
    return answer


def _has_sweeps(origin: str) -> bool:
    return (Path(origin).parent / "studies" / "sweep").is_dir()


def _run(worker: Any, scratch: Path, home: Path) -> int:
    env = os.environ | {"TMPDIR": str(scratch), "OPENBLAS_NUM_THREADS": "1"}
    if str(home) not in [*site.getsitepackages(), site.getusersitepackages()]:
        path = [str(home), env.get("PYTHONPATH")]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, path))
    key = worker.get_current_task()
    with (
        (scratch / "log").open("wb") as log,
        subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "gemflash.studies.sweep.point",
                scratch,
            ],
            env=env,
            # Never written; the point ends when it closes.
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        while process.poll() is None and _wanted(worker, key):
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.returncode


def _wanted(worker: Any, key: str) -> bool:
    task = worker.state.tasks.get(key)
    closing = worker.status.name in ("closing", "closed", "failed")
    return not (closing or task is None or task.state == "cancelled")


def _crash(status: int, log: Path) -> str:
    cause = f"its process ended with status {status}"
    if status == -signal.SIGKILL:
        cause = "its process was killed, perhaps for want of memory"
    elif status < 0:
        cause = f"its process crashed ({signal.strsignal(-status)})"
    lines = log.read_text(errors="replace").splitlines()[-_ENDING_LINES:]
    return "\n    ".join([cause, *lines])
