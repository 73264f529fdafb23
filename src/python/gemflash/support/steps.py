"""Runs the steps of a build, and shows their progress."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .errors import RunError


def job_count() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0))


class _WholeLines:
    """Standard error, for a bar that must end each line that it draws."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


def progress_bar(title: str, steps: int | None) -> Any:
    from tqdm import tqdm

    # A log file gets a line now and then instead of a moving bar.
    moving = sys.stderr.isatty()
    interval = 0.2 if moving else 30
    shown = "{desc}: {percentage:3.0f}% {bar} {elapsed}"
    return tqdm(
        desc=title,
        total=steps,
        file=sys.stderr if moving else _WholeLines(),
        mininterval=interval,
        maxinterval=interval,
        bar_format=shown if steps else "{desc}: {elapsed}",
    )


def run_step(
    title: str,
    command: Sequence[str | Path],
    cwd: Path,
    *,
    lines: int | None = None,
    env: Mapping[str, str] | None = None,
) -> None:
    """Run one build command; `lines` is about how many lines it prints."""
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
        progress_bar(title, lines) as bar,
    ):
        assert process.stdout
        for line in process.stdout:
            log.write(line)
            bar.update(0 if lines and bar.n + 1 >= lines else 1)
        if process.wait() != 0:
            log.seek(0)
            ending = "".join(log.readlines()[-30:])
            raise RunError(f"{title} failed. Its output ends:\n{ending}")
        bar.update((lines or bar.n) - bar.n)
