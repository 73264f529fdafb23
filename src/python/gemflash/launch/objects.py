"""Compiles C++ files side by side, and keeps each object for next time."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from ..support.cache import cache_root, fingerprint, job_count, progress_bar
from ..support.errors import RunError
from ..support.paths import INCLUDE


class Unit(NamedTuple):
    source: Path
    flags: Sequence[str]
    # Stands for all that the object depends on.
    key: str


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "g++")


def with_includes(source: Path) -> list[Path]:
    """A file and those of our files that it includes, at any depth."""
    files = [source]
    for file in files:
        for name in re.findall(r'#\s*include "(.+)"', file.read_text()):
            for path in (INCLUDE / name, file.parent / name):
                if path.is_file() and path not in files:
                    files.append(path)
    return files


def run_tool(command: Sequence[str | Path], doing: str) -> None:
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        said = "\n".join((done.stdout + done.stderr).splitlines()[:40])
        raise RunError(f"{doing} failed:\n{said}")


def _object_of(unit: Unit) -> Path:
    key = fingerprint([*compiler(), unit.key])
    return cache_root() / "objects" / f"{unit.source.stem}-{key}.o"


def _compile(unit: Unit) -> None:
    target = _object_of(unit)
    target.parent.mkdir(exist_ok=True)
    partial = target.with_suffix(".partial")
    run_tool(
        [*compiler(), *unit.flags, "-fPIC", "-c", unit.source, "-o", partial],
        f"compiling {unit.source}",
    )
    partial.replace(target)


def compile_all(title: str, units: Sequence[Unit]) -> list[Path]:
    missing = [unit for unit in units if not _object_of(unit).exists()]
    pool = ThreadPoolExecutor(job_count())
    try:
        with progress_bar(title, len(missing)) as bar:
            for job in as_completed(pool.submit(_compile, u) for u in missing):
                job.result()
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return [_object_of(unit) for unit in units]
