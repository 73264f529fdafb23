"""Has SCons compile C++ files, and keep each object for next time."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..support.cache import cache_root, cached, fingerprint
from ..support.compiling import compiler as compiler
from ..support.errors import RunError
from ..support.paths import INCLUDE, PACKAGE

SCONSTRUCT = Path(__file__).with_name("SConstruct")
_STANDARD_ERROR = 2


class Unit(NamedTuple):
    """A file that is compiled by itself."""

    source: Path
    flags: Sequence[str]
    # Stands for whatever it depends on, beyond its flags and our files.
    key: str


class Group(NamedTuple):
    """Files under src/gemflash, which are compiled in batches."""

    name: str
    sources: Sequence[Path]
    flags: Sequence[str]
    precompile_libraries: bool = False


def _failure(doing: str, output: str) -> RunError:
    # A compiler's first message is the one that matters.
    said = "\n".join(output.splitlines()[:40])
    return RunError(f"{doing} failed:\n{said}")


def run_tool(command: Sequence[str | Path], doing: str) -> None:
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        raise _failure(doing, done.stdout + done.stderr)


def build(
    title: str,
    folder: Path,
    units: Sequence[Unit],
    groups: Sequence[Group] = (),
    library: Path | None = None,
) -> None:
    """Compiles in `folder`, and links `library` if one is named.

    SCons keeps the objects in the cache, by the content of what made them.
    """
    cache_root().mkdir(parents=True, exist_ok=True)
    plan = {
        "title": title,
        "compiler": compiler(),
        "cache": cache_root() / "scons",
        "units": units,
        "groups": groups,
        "library": library,
    }
    (folder / "plan.json").write_text(
        json.dumps(plan, default=os.path.abspath)
    )
    path = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    scons = [sys.executable, "-m", "SCons", "-s", "--no-site-dir"]
    done = subprocess.run(
        [*scons, "-f", SCONSTRUCT, "-C", folder],
        # The user's SCONSFLAGS are meant for gem5's own build.
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(path),
            "SCONSFLAGS": "",
        },
        stdin=subprocess.DEVNULL,
        # SCons prints progress on its output, and messages as errors.
        stdout=_STANDARD_ERROR,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise _failure(title, done.stderr)


# The plug-in needs neither of these. Programs written for 0.1.0 may.


def compile_all(title: str, units: Sequence[Unit]) -> list[Path]:
    """Each unit's object, which is compiled once for each `Unit.key`."""
    if not units:
        return []
    key = fingerprint([*compiler(), *map(repr, units)])
    folder = cached("units", key, lambda _, into: build(title, into, units))
    return [
        folder / f"units/{number}/{unit.source.stem}.os"
        for number, unit in enumerate(units)
    ]


def with_includes(source: Path) -> list[Path]:
    """A file and those of our files that it includes, at any depth."""
    files = [source]
    for file in files:
        for name in re.findall(r'#\s*include "(.+)"', file.read_text()):
            for path in (INCLUDE / name, file.parent / name):
                if path.is_file() and path not in files:
                    files.append(path)
    return files
