"""Builds the Python extension. gem5 reads SConscript instead.

With GEMFLASH_TUNE=0 every file is compiled once and by itself. That rebuilds
in seconds, and runs about half as fast.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11
from SCons.Script import Environment, SetOption, VariantDir

# The code that requests pass through, as patterns under src/gemflash. A tuned
# build compiles it as one file, so its private names must not collide. Every
# other file, such as a policy or another FTL, is compiled by itself.
HOT = [
    *("nand/**/*", "channel/**/*", "media/**/*"),
    *("ftl/*", "ftl/parts/**/*", "ftl/page/**/*"),
    *("controller/**/*", "drive/**/*"),
    *("core/alarms", "core/event_queue", "core/timing_wheel"),
    *("workload/generator", "workload/offsets", "workload/runner"),
    *("workload/source", "workload/record"),
    *("workload/fields", "workload/text_parser"),
]
# Folders and files that are left out wherever they are.
NEVER_HOT = {"bench", "policies", "layout", "parameter_page"}
INLINE_FREELY = [
    "-O3",
    "--param=max-inline-insns-auto=200",
    "--param=inline-unit-growth=200",
    "--param=large-function-growth=1000",
    # These turn conditional moves into branches, which are then mispredicted.
    *("-fno-split-paths", "-fno-tracer"),
    # These only add instructions, as the loops are short.
    "-fno-tree-loop-vectorize",
    *("-fno-peel-loops", "-fno-unroll-loops"),
    *("-fno-unswitch-loops", "-fno-split-loops"),
    # With so much inlined, this spills fewer registers.
    "-fira-region=one",
]

sources = sorted(
    (
        path.relative_to("src")
        for path in Path("src/gemflash").rglob("*.cc")
        if "gem5" not in path.parts
    ),
    # Bindings link last, or their unoptimised copies of inline code would win.
    key=lambda path: ("bindings" in path.parts, path),
)

env = Environment(ENV=os.environ, CXX=os.environ.get("CXX", "g++"))
env.Append(
    CPPPATH=["#src"],
    CXXFLAGS=[
        *("-std=c++17", "-O2", "-fvisibility=hidden", "-ffp-contract=off"),
        *("-Wall", "-Wextra", "-Wundef"),
        *("-isystem", pybind11.get_include()),
        *("-isystem", sysconfig.get_path("include")),
        *os.environ.get("CXXFLAGS", "").split(),
    ],
    LINKFLAGS=os.environ.get("LDFLAGS", "").split(),
)
if folder := os.environ.get("GEMFLASH_OBJECT_CACHE"):
    env.CacheDir(folder)
SetOption("num_jobs", len(os.sched_getaffinity(0)))
VariantDir("build/core", "src", duplicate=False)


def can_tune() -> bool:
    """The flags are those of GCC 10 and later."""
    probe = f"{env['CXX']} -Werror -fprofile-partial-training -E -xc++ -"
    done = subprocess.run(
        probe, shell=True, input=b"", capture_output=True, check=False
    )
    return done.returncode == 0


def extension(name: str, objects: list, **changes: object) -> list:
    return env.SharedLibrary(
        name,
        objects,
        SHLIBPREFIX="",
        SHLIBSUFFIX=sysconfig.get_config_var("EXT_SUFFIX"),
        **changes,
    )


def tuned(hot: list[Path], others: list) -> list:
    lines = [f'#include "{source}"' for source in hot]
    whole = env.Textfile("build/tune/hot.cc", lines)
    # GCC names the profile, and the functions in it, after the object.
    flags = [*env["CXXFLAGS"], *INLINE_FREELY, "-dumpbase", "build/tune/hot"]
    counting = env.SharedObject(
        "build/tune/counting", whole, CXXFLAGS=[*flags, "-fprofile-generate"]
    )
    trainee = extension(
        "build/tune/_core",
        [counting, *others],
        LINKFLAGS=[*env["LINKFLAGS"], "-fprofile-generate"],
    )
    profile = env.Command(
        "build/tune/hot.gcda",
        ["util/train.py", counting],
        [[sys.executable, "$SOURCE", "$(", str(trainee[0]), "$)"]],
        ENV=os.environ
        | {"GCOV_PREFIX": "build/tune", "GCOV_PREFIX_STRIP": "999"},
    )
    # A change to any other file needs no new profile.
    env.Requires(profile, trainee)
    flags += ["-fprofile-use", "-fprofile-partial-training"]
    result = env.SharedObject("build/tune/tuned", whole, CXXFLAGS=flags)
    env.Depends(result, profile)
    return result


hot = sorted(
    path.relative_to("src")
    for pattern in HOT
    for path in Path("src/gemflash").glob(f"{pattern}.cc")
    if NEVER_HOT.isdisjoint(path.with_suffix("").parts)
)
if os.environ.get("GEMFLASH_TUNE") == "0" or not can_tune():
    hot = []
objects = [
    env.SharedObject(
        f"build/core/{source}",
        # Bindings are slow to optimise and never in the loop.
        CXXFLAGS=env["CXXFLAGS"] + ["-O0"] * ("bindings" in source.parts),
    )
    for source in sources
    if source not in hot
]
if hot:
    objects.insert(0, tuned(hot, objects))
extension("src/python/gemflash/_core", objects)
