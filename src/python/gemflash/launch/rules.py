"""The SCons rules that build both the Python extension and the gem5 plug-in.

Most of the time that a small C++ file takes to compile goes to its headers.
So the libraries' headers are precompiled, and a folder's files are compiled
as one batch. Files in a batch see each other's private names, so only those
that src/gemflash/batched.txt lists join one. Any other is compiled by itself.
"""

import atexit
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import SCons.Node
from SCons.Script import DefaultEnvironment, Environment, Progress, SetOption

from ..support.paths import INCLUDE, MODEL

# Each top-level folder is a batch, but for these, which are batches of their
# own. That keeps an edit from recompiling more than about 3,000 lines.
OWN_BATCHES = ("channel/bench", "front/nvme", "ftl/policies", "gem5/syscalls")
LIBRARY_HEADERS = (
    *("algorithm", "array", "bitset", "cmath", "cstring", "deque"),
    *("functional", "map", "memory", "numeric", "optional", "set", "string"),
    *("unordered_map", "utility", "vector"),
    *("boost/container/small_vector.hpp", "boost/intrusive/list.hpp"),
    "boost/random/binomial_distribution.hpp",
)
# One file of a batch. Every file that registers itself has a constant `Added`,
# and a gem5 adapter redefines GEMFLASH_SETTING. Neither may reach the next.
_BATCH_MEMBER = """\
#define Added Added{number}
#pragma push_macro("GEMFLASH_SETTING")
#include "{path}"
#pragma pop_macro("GEMFLASH_SETTING")
#undef Added"""
_SECONDS_BETWEEN_LOG_LINES = 15


def environment(compiler: str | Sequence[str], flags: Sequence[str]) -> Any:
    """Compiles with `flags`, on every core."""
    SetOption("num_jobs", len(os.sched_getaffinity(0)))
    DefaultEnvironment(tools=[])
    return Environment(
        tools=["g++", "gnulink", "textfile"],
        # Without this, ccache keeps nothing that has a precompiled header.
        ENV={"CCACHE_SLOPPINESS": "pch_defines,time_macros", **os.environ},
        CXX=compiler,
        CXXFLAGS=[*flags, "-fPIC"],
        CPPPATH=[str(INCLUDE)],
        SHLIBPREFIX="",
        # Calls within the model go straight to it, though it exports them.
        LINKFLAGS=["-Wl,-Bsymbolic-functions"],
        LIBS=["dl"],
    )


def with_flags(env: Any, *flags: object) -> Any:
    return env.Clone(CXXFLAGS=[*env["CXXFLAGS"], *flags])


def batched_sources() -> set[Path]:
    lines = (MODEL / "batched.txt").read_text().splitlines()
    return {MODEL / line for line in lines if not line.startswith("#")}


def batch_file(env: Any, name: str, sources: Iterable[Path]) -> Any:
    """A generated file that includes all of `sources`."""
    members = [
        _BATCH_MEMBER.format(number=number, path=path.relative_to(INCLUDE))
        for number, path in enumerate(sources)
    ]
    return env.Textfile(
        name, ['#include "gemflash/core/settings.hh"', *members, ""]
    )


def _batch_of(source: Path) -> str:
    folders = source.relative_to(MODEL).parts[:-1]
    inner = "/".join(folders[:2])
    return inner if inner in OWN_BATCHES else folders[0]


def objects(env: Any, folder: str, sources: Iterable[Path]) -> list[Any]:
    """Compiles files under src/gemflash into `folder`, batches first."""
    batched = batched_sources()
    batches, alone = defaultdict(list), []
    for source in sorted(sources):
        if source in batched:
            batches[_batch_of(source)].append(source)
        else:
            name = source.relative_to(MODEL).with_suffix(".os")
            alone += env.SharedObject(f"{folder}/alone/{name}", str(source))
    return [
        env.SharedObject(batch_file(env, f"{folder}/{name}.cc", members))[0]
        for name, members in batches.items()
    ] + alone


def model_objects(env: Any, folder: str, sources: Iterable[Path]) -> list[Any]:
    """The same, with the libraries' headers precompiled."""
    lines = [f"#include <{name}>" for name in LIBRARY_HEADERS]
    header = env.Textfile(f"{folder}/libraries.hh", [*lines, ""])
    precompiled = env.Command(
        f"{folder}/libraries.hh.gch",
        header,
        "$SHCXX -o $TARGET -c $SHCXXFLAGS -x c++-header $SOURCE",
    )
    result = objects(
        with_flags(env, "-include", str(header[0])), folder, sources
    )
    # The precompiled form is 70 MB, and differs each time that it is made. So
    # it is not cached, and objects depend on the text alone.
    env.NoCache(precompiled)
    env.Requires(result, precompiled)
    env.Depends(result, header)
    return result


def show_progress(title: str, steps: Sequence[Any]) -> None:
    """Says on standard output which of the targets `steps` is being made.

    A terminal gets one line that updates, and a log a line now and then.
    """
    waiting = set(steps)
    on_terminal = sys.stdout.isatty()
    last_shown = float("-inf")

    def reached(node: Any) -> None:
        nonlocal last_shown
        if node not in waiting:
            return
        waiting.remove(node)
        if node.get_state() == SCons.Node.up_to_date:
            return
        number = len(steps) - len(waiting)
        line = f"{title}: step {number} of {len(steps)}, {node.name}"
        if on_terminal:
            # The cursor goes back, so a compiler's message covers the line.
            print(f"\033[K{line}", end="\r", flush=True)
        elif time.monotonic() > last_shown + _SECONDS_BETWEEN_LOG_LINES:
            print(line, flush=True)
            last_shown = time.monotonic()

    Progress(reached)
    if on_terminal:
        atexit.register(print, "\033[K", end="", flush=True)
